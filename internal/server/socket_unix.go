//go:build unix

package server

import (
	"errors"
	"io/fs"
	"net"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

func withFD(socket syscall.RawConn, use func(fd int) error) error {
	var used error
	err := socket.Control(func(fd uintptr) { used = use(int(fd)) })
	return errors.Join(err, used)
}

// setBacklog listens again, since package net has no option for the length of the queue.
func setBacklog(l net.Listener, backlog int) error {
	socket, err := l.(syscall.Conn).SyscallConn()
	if err != nil {
		return err
	}
	return withFD(socket, func(fd int) error { return unix.Listen(fd, backlog) })
}

// restrictSocket keeps a Unix socket's file from being more open than perm even for a moment.
// Linux creates the file with the mode of the unbound socket; other systems refuse to set one.
func restrictSocket(socket syscall.RawConn, perm fs.FileMode) error {
	if perm == 0 || runtime.GOOS != "linux" {
		return nil
	}
	return withFD(socket, func(fd int) error { return unix.Fchmod(fd, uint32(perm)) })
}
