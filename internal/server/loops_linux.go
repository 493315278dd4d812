package server

import (
	"errors"
	"net"
	"sync"

	"golang.org/x/sys/unix"
)

const haveLoops = true

// loops is a server's event loops.
type loops struct {
	all     []*loop
	running sync.WaitGroup
}

// start starts count loops on the named driver, and returns the name of the one in use.
func (ls *loops) start(s *Server, driver string, count int) (string, error) {
	if driver == "auto" {
		_, err := ls.start(s, "io_uring", count)
		if !errors.Is(err, ErrDriverUnavailable) {
			return "io_uring", err
		}
		s.logger.Info("Using epoll, since io_uring is refused", "error", err)
		driver = "epoll"
	}
	open := openEpoll
	if driver == "io_uring" {
		open = openUring
	}
	for i := range count {
		l := &loop{turn: turn{server: s, executor: s.instance.Executor(i)}, reads: new(readBuffer)}
		opened := make(chan error)
		ls.running.Go(func() { l.run(open, opened) })
		if err := <-opened; err != nil {
			ls.stop()
			return driver, err
		}
		ls.all = append(ls.all, l)
	}
	return driver, nil
}

// stop ends the loops, which must have no connections left.
func (ls *loops) stop() {
	for _, l := range ls.all {
		l.post(nil, func(*turn) { l.stopping = true })
	}
	ls.running.Wait()
	ls.all = nil
}

func (ls *loops) count() int { return len(ls.all) }

// take returns the loop with the fewest connections, and a descriptor of the socket for it. It returns nil
// for a socket that only package net can drive.
func (ls *loops) take(socket net.Conn) (*loop, int) {
	raw, fd := rawOf(socket), -1
	if raw == nil || len(ls.all) == 0 || withFD(raw, func(original int) (err error) {
		fd, err = unix.FcntlInt(uintptr(original), unix.F_DUPFD_CLOEXEC, 0)
		return err
	}) != nil {
		return nil, -1
	}
	emptiest := ls.all[0]
	for _, l := range ls.all {
		if l.load.Load() < emptiest.load.Load() {
			emptiest = l
		}
	}
	return emptiest, fd
}

// closeFD closes a descriptor, unless it is -1. Linux releases it even when it reports an error.
func closeFD(fd int) {
	if fd >= 0 {
		_ = unix.Close(fd)
	}
}
