package main

import (
	"errors"
	"io"
	"net"
	"os"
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

func notifySystemd(state string) error {
	conn, err := net.DialUnix("unixgram", nil, &net.UnixAddr{Name: os.Getenv("NOTIFY_SOCKET")})
	if err != nil {
		return err
	}
	_, err = io.WriteString(conn, state)
	return errors.Join(err, conn.Close())
}
