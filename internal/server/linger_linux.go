package server

import "time"

const (
	// lingerTime is how long a loop polls for a lone client's next request before it sleeps.
	lingerTime = 50 * time.Microsecond
	// lingerAfter is how many times in a row the client must have been that quick. Polling in vain, as for a client
	// that needs the loop's own core, thus costs under a microsecond a request.
	lingerAfter = 64
)

// linger knows whether a loop serves a lone client that sends a request as soon as it has a reply. Such a client waits
// longer for the loop's thread to wake than for its command.
type linger struct {
	conn   *conn // the only one in the last turn
	streak int
}

// served follows a turn.
func (g *linger) served(conns []*conn) {
	if len(conns) > 1 {
		*g = linger{}
	} else if len(conns) == 1 && conns[0] != g.conn {
		*g = linger{conn: conns[0]}
	}
}

// awaitsClient reports whether the next move is the client's, and not that of a goroutine which may need this core.
func (g *linger) awaitsClient() bool {
	return g.conn != nil && !g.conn.suspended && g.conn.unsent() == 0
}

// waited follows a wait for the client.
func (g *linger) waited(took time.Duration) {
	if g.streak++; took > lingerTime {
		g.streak = 0
	}
}

// awaitLoneClient is sleep for a loop whose linger awaits a client.
func (l *loop) awaitLoneClient() {
	t := &l.turn
	t.begin()
	began, idle := t.now, true
	for l.linger.streak >= lingerAfter && idle && t.now-began <= lingerTime {
		l.poller.poll(false)
		idle = t.idle() && !l.inbox.filled.Load()
	}
	if idle {
		l.sleep()
	}
	l.linger.waited(t.now - began)
}
