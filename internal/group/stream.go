package group

import (
	"context"
	"time"
)

// Stream is a connection to a group's port, for an Extension. Its packets are private, and come unaltered and in order.
// One goroutine may send while another receives.
type Stream struct {
	// Group is that of the node that has been dialled. It is 0 if that has none yet, and the stream is then of no use.
	Group uint64

	wire   *wire
	detach func() bool
}

// Open connects to the Extension of the node at an address, within patience. The stream is closed when ctx ends.
func (c *Client) Open(ctx context.Context, address string, patience time.Duration) (*Stream, error) {
	dialling, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	w, theirs, err := c.dial(dialling, address, hello{For: forExtension})
	if err != nil {
		return nil, err
	}
	return &Stream{theirs.Group, w, context.AfterFunc(ctx, func() { _ = w.conn.Close() })}, nil
}

// SetPatience bounds each later Send and Receive. It is 10 seconds at first. Neither may be running.
func (s *Stream) SetPatience(d time.Duration) { s.wire.patience = d }

// Send writes a packet, which may be empty. It does not keep it.
func (s *Stream) Send(packet []byte) error { return s.wire.send(packet) }

// Receive returns the next packet, which is valid until the next call.
func (s *Stream) Receive() ([]byte, error) { return s.wire.receive() }

func (s *Stream) SendJSON(v any) error       { return s.wire.send(toJSON(v)) }
func (s *Stream) ReceiveJSON(into any) error { return s.wire.receiveJSON(into) }

// Close may be called from any goroutine, and again. It ends a Send or a Receive that waits.
func (s *Stream) Close() error {
	if s.detach != nil {
		s.detach()
	}
	return s.wire.conn.Close()
}
