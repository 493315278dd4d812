package server

import "github.com/sorreldb/sorrel/internal/piecewise"

// outlet lets a command that runs off the loop write to its connection's socket. The loop has nothing to send meanwhile, and
// does not close a connection that is suspended.
type outlet struct {
	room   *waitingRoom
	fd     int
	awaits int64
	losses int
	sent   int
}

// openOutlet returns nil unless a suspended connection has a plain socket of a loop's, and all its output has left.
func (c *conn) openOutlet() *outlet {
	if _, onLoop := c.home.(*loop); !onLoop || c.tls != nil || c.unsent() > 0 || c.closing() || c.holds.tainted || c.client.Feed() != nil {
		return nil
	}
	return &outlet{room: &c.server.room, fd: c.socket.fd, awaits: c.awaits, losses: c.holds.losses}
}

// Send implements resp.Outlet.
func (o *outlet) Send(b []byte, position int64) (sent int) {
	if max(position, o.awaits) > o.room.settled.Load() || len(o.room.knownLosses()) > o.losses { // in sortOutput's order
		return 0
	}
	for full := false; sent < len(b) && !full; {
		piece := b[sent:min(len(b), sent+piecewise.PieceBytes)]
		n := sendSome(o.fd, piece)
		sent, full = sent+n, n < len(piece)
	}
	o.sent += sent
	return sent
}
