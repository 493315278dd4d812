package nowait

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// MaxPieces is the most pieces in one send.
const MaxPieces = 8

// Message is the argument of sendmsg.
type Message struct {
	header  unix.Msghdr
	vectors [MaxPieces]unix.Iovec
}

// Of makes the message some pieces, none of them empty, and returns what to give the kernel.
func (m *Message) Of(pieces [][]byte) unsafe.Pointer {
	for i, piece := range pieces {
		m.vectors[i].Base = &piece[0]
		m.vectors[i].SetLen(len(piece))
	}
	m.header.Iov = &m.vectors[0]
	m.header.SetIovlen(len(pieces))
	return unsafe.Pointer(&m.header)
}
