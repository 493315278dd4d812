package transfer

import (
	"errors"
	"time"
)

// Stream carries whole packets, intact and in order. One goroutine sends while another receives, and Close ends both.
type Stream interface {
	// Send must not keep the packet.
	Send(packet []byte) error
	// Receive returns a packet that is valid until the next call.
	Receive() ([]byte, error)
	Close() error
}

// The first byte of a packet.
const (
	// From the sender.
	packetCommands = 'c' // the next bytes, cut anywhere; none, as a sign of life
	packetEnd      = 'e'

	// From the receiver.
	packetCommitted = 'k' // how many of those bytes it is done with, as a uvarint
	packetFinished  = 'f' // all is committed
	packetFailed    = 'x' // the reason
)

const (
	packetBytes = 128 << 10
	// Each side sends something this often, so that a Stream may give up on silence.
	heartbeatEvery = 200 * time.Millisecond
)

var errMalformed = errors.New("a malformed packet came in a transfer of slots")
