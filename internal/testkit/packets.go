package testkit

import (
	"bytes"
	"io"
	"sync"
)

// PacketEnd is one end of a link in memory that carries whole packets, and buffers none.
type PacketEnd struct {
	// BeforeSend, unless it is nil, is shown each packet, and may delay it.
	BeforeSend func(packet []byte)

	in, out chan []byte
	closed  chan struct{}
	close   func()
}

// PacketLink returns a link's two ends. Closing either closes both.
func PacketLink() (a, b *PacketEnd) {
	there, back, closed := make(chan []byte), make(chan []byte), make(chan struct{})
	closeOnce := sync.OnceFunc(func() { close(closed) })
	return &PacketEnd{nil, back, there, closed, closeOnce}, &PacketEnd{nil, there, back, closed, closeOnce}
}

func (e *PacketEnd) Send(packet []byte) error {
	if e.BeforeSend != nil {
		e.BeforeSend(packet)
	}
	select {
	case e.out <- bytes.Clone(packet):
		return nil
	case <-e.closed:
		return io.ErrClosedPipe
	}
}

func (e *PacketEnd) Receive() ([]byte, error) {
	select {
	case packet := <-e.in:
		return packet, nil
	case <-e.closed:
		return nil, io.EOF
	}
}

func (e *PacketEnd) Close() error {
	e.close()
	return nil
}
