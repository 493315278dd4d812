package load

import (
	"fmt"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An Address is where a server listens.
type Address struct {
	family int
	name   string
	socket unix.Sockaddr
}

// TCP returns the Address of an IPv4 port.
func TCP(addr netip.AddrPort) Address {
	return Address{unix.AF_INET, addr.String(), &unix.SockaddrInet4{Addr: addr.Addr().As4(), Port: int(addr.Port())}}
}

// Unix returns the Address of a Unix socket.
func Unix(path string) Address { return Address{unix.AF_UNIX, path, &unix.SockaddrUnix{Name: path}} }

// dial returns a connected socket that is unknown to Go's poller.
func dial(addr Address) (int, error) {
	fd, err := unix.Socket(addr.family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("opening a socket: %w", err)
	}
	err = unix.Connect(fd, addr.socket)
	if err == nil && addr.family == unix.AF_INET {
		err = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	}
	if err != nil {
		_ = unix.Close(fd)
		return 0, fmt.Errorf("connecting to %s: %w", addr.name, err)
	}
	return fd, nil
}

// The calls below never block, so they skip the scheduler's bookkeeping.

func send(fd int, p []byte) (int, error) { return transfer(unix.SYS_SENDTO, fd, p) }

func receive(fd int, p []byte) (int, error) { return transfer(unix.SYS_RECVFROM, fd, p) }

func transfer(call uintptr, fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)),
		unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func poll(epoll int, events []unix.EpollEvent) ([]unix.EpollEvent, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll),
		uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	switch errno {
	case 0:
		return events[:n], nil
	case unix.EINTR:
		return nil, nil
	}
	return nil, fmt.Errorf("polling: %w", errno)
}
