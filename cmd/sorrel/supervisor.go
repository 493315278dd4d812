package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// While the data is loaded or saved, systemd is asked this often for this much more time.
const (
	extendEvery = 5 * time.Second
	extension   = time.Minute
)

// A supervisor is a service manager that wants to know the server's state.
type supervisor int

const (
	unsupervised supervisor = iota
	systemd
	upstart
)

// findSupervisor returns the manager that the supervised setting allows and
// the environment shows to be there.
func findSupervisor(setting string) supervisor {
	switch {
	case (setting == "upstart" || setting == "auto") && os.Getenv("UPSTART_JOB") != "":
		return upstart
	case (setting == "systemd" || setting == "auto") && os.Getenv("NOTIFY_SOCKET") != "":
		return systemd
	}
	return unsupervised
}

func (s supervisor) ready() error {
	switch s {
	case systemd:
		return notifySystemd("STATUS=Ready to accept connections\nREADY=1\n")
	case upstart:
		return suspendSelf()
	default:
		return nil
	}
}

func (s supervisor) stopping() error {
	if s != systemd {
		return nil
	}
	return notifySystemd("STOPPING=1\n")
}

// prolong tells systemd what the server is doing, and keeps its start or stop from timing out until done is first called.
// Loading or saving takes as long as the data is large, and a kill would only make the next start longer.
func (s supervisor) prolong(status string) (done func()) {
	if s != systemd {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	extend := func() { // ready and stopping report a socket that does not work
		_ = notifySystemd(fmt.Sprintf("STATUS=%s\nEXTEND_TIMEOUT_USEC=%d\n", status, extension.Microseconds()))
	}
	extend()
	var extending sync.WaitGroup
	extending.Go(func() {
		for {
			select {
			case <-time.After(extendEvery):
				extend()
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		extending.Wait()
	}
}

func notifySystemd(state string) error {
	conn, err := net.DialUnix("unixgram", nil, &net.UnixAddr{Name: os.Getenv("NOTIFY_SOCKET")})
	if err != nil {
		return err
	}
	_, err = io.WriteString(conn, state)
	return errors.Join(err, conn.Close())
}
