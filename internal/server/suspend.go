package server

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// interruption is a call after which its connection's later ones must wait.
type interruption struct {
	conn  *conn
	input []byte // its request, and all that followed
	size  int
	// reason is what Executor.Run returned, or nil if the call was not run because the connection has had its share.
	reason error
}

// interrupt skips the rest of a connection's calls in the batch.
func (t *turn) interrupt(s *span, request int, reason error) {
	s.conn.skipBatch = true
	input := s.input[t.executor.Bytes(s.first, request):]
	t.interruptions = append(t.interruptions, interruption{s.conn, input, t.executor.Bytes(request, request+1), reason})
}

// settleInterruptions runs after the batch, when nothing refers to the connections' input any more.
func (t *turn) settleInterruptions() {
	for _, it := range t.interruptions {
		c := it.conn
		if retry, ok := errors.AsType[*engine.Retry](it.reason); ok {
			t.runOffLoop(c, it.input, it.size, retry)
		} else if it.reason == nil {
			t.postpone(c, it.input)
		} else {
			// Even if this closes the connection, a wait that has begun must be finished.
			t.postpone(c, it.input[it.size:])
			t.conclude(c, it.reason)
		}
	}
	clear(t.interruptions)
	t.interruptions = t.interruptions[:0]
}

// postpone holds input, to be parsed again when the connection can go on.
func (t *turn) postpone(c *conn, input []byte) bool {
	c.framer, c.unparsed = resp.Framer{}, len(input) > 0
	return t.holdRest(c, input)
}

// runOffLoop suspends a connection, and has the request at the start of input run outside the turn.
func (t *turn) runOffLoop(c *conn, input []byte, size int, retry *engine.Retry) {
	if !t.postpone(c, input) {
		return
	}
	c.takePushes()
	c.client.Pushes.Hold()
	if c.suspend(); retry != nil && retry.BetweenTurns {
		t.scripts = append(t.scripts, pendingScript{c, size})
	} else {
		t.sendOff(c, size, retry)
	}
}

// sendOff gives the first held request of a suspended connection a goroutine of its own.
func (t *turn) sendOff(c *conn, size int, retry *engine.Retry) {
	request := c.held.bytes[:size]
	t.woke = true
	go func() {
		reply := resp.Writer{Spares: &c.server.buffers.long}
		err := c.server.instance.RunOffLoop(c.client, &reply, request, retry)
		c.home.post(c, func(t *turn) { t.takeBack(c, size, reply.Buf, err) })
	}()
}

// takeBack resumes a connection some of whose held input has been run outside a turn.
func (t *turn) takeBack(c *conn, size int, reply []byte, err error) {
	c.held.keep(&t.server.buffers, len(c.held.bytes)-size)
	c.unparsed = len(c.held.bytes) > 0
	c.client.Pushes.Release()
	t.resume(c, reply, err)
}

func (c *conn) suspend() {
	c.suspended = true
	c.noteAwaits()
	c.client.ShowSession()
}

func (t *turn) resume(c *conn, reply []byte, err error) {
	c.suspended, c.blocked, c.lastActive = false, false, t.now
	if c.addReply(reply); err != nil {
		t.conclude(c, err)
	}
}

// conclude acts on a request that blocked, asked to hang up, or was malformed.
func (t *turn) conclude(c *conn, outcome error) {
	if blocked, ok := errors.AsType[*command.Blocked](outcome); ok {
		c.suspend()
		c.blocked = true
		blocked.Notify(func() {
			c.home.post(c, func(t *turn) {
				reply, err := blocked.Finish()
				t.resume(c, reply, err)
			})
		})
		return
	}
	if c.hangUp(); !errors.Is(outcome, command.ErrHangUp) {
		t.server.logger.Debug("Protocol error", "addr", c.client.Addr, "error", outcome)
		c.openReply()
		t.server.instance.ReplyError(&c.reply, outcome)
	}
}
