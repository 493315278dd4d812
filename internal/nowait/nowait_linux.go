package nowait

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Receive reads from a socket into b, which must not be empty.
func Receive(fd int, b []byte) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}

// Send writes up to MaxPieces pieces, none of them empty, to a socket. m is room to work in.
func Send(fd int, pieces [][]byte, m *Message) (int, unix.Errno) {
	const flags = unix.MSG_DONTWAIT | unix.MSG_NOSIGNAL
	if b := pieces[0]; len(pieces) == 1 { // which is cheaper
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), flags, 0, 0)
		return int(n), errno
	}
	n, _, errno := unix.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(m.Of(pieces)), flags)
	*m = Message{}
	return int(n), errno
}
