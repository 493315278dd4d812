package server

import (
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/resp"
)

// turnWork is a connection's command.Allowance in each turn, so that it cannot keep the others waiting. It is
// 4,096 small commands, or under a millisecond.
const turnWork = 2 << 20

// turn is one round of work on some connections. A driver reports what happened to their sockets, calls
// finish, and then acts on each one that was touched. Input passed to it must stay unchanged until finish.
type turn struct {
	server   *Server
	executor *command.Executor

	batch         []span
	interruptions []interruption
	touched       []*conn
	traffic       command.Traffic
	now           time.Duration
	woke          bool   // another goroutine has been given work
	plain         []byte // decrypted input that the batch may refer to

	// scripts from nextScript on are pending.
	scripts         []pendingScript
	nextScript      int
	scriptReply     resp.Writer
	scriptAllowance command.Allowance
}

// span is a run of one connection's requests in the executor's batch.
type span struct {
	conn       *conn
	input      []byte // those requests, and all that followed in the same piece of input
	first, end int
}

// begin starts a turn.
func (t *turn) begin() { t.now = t.server.instance.Uptime() }

// idle reports whether the turn has nothing to do so far.
func (t *turn) idle() bool { return len(t.touched) == 0 && len(t.scripts) == 0 }

// touch includes a connection in the turn.
func (t *turn) touch(c *conn) {
	if !c.touched {
		c.touched, c.allowance.Work = true, turnWork
		t.touched = append(t.touched, c)
	}
}

// received takes bytes that were read from a connection.
func (t *turn) received(c *conn, data []byte) {
	if c.tls != nil {
		t.decrypt(c, data)
	} else {
		t.receivedPlain(c, data)
	}
}

func (t *turn) receivedPlain(c *conn, data []byte) {
	t.touch(c)
	t.count(c, command.Traffic{BytesIn: int64(len(data)), Reads: 1})
	if c.batched {
		t.runBatch()
	}
	switch {
	case c.closing() || c.client.Expelled():
		return
	case c.paused() || c.hasInput() || c.allowance.Work <= 0:
		c.backlog.write(&t.server.buffers, data)
	default:
		t.consume(c, data)
	}
	if waiting := len(c.held.bytes) + c.backlog.len; waiting > 0 && int64(waiting) > c.client.InputLimit() {
		t.server.logger.Warn("Closed a client that passed client-query-buffer-limit", "addr", c.client.Addr, "bytes", waiting)
		t.server.instance.QueryLimitDrops.Add(1)
		c.abort()
	}
}

// sent takes the number of bytes of conn.output that were written. It may also be called between turns.
func (t *turn) sent(c *conn, n int) {
	if c.tls != nil {
		if n = c.tls.advance(n); n == 0 {
			return
		}
	}
	t.count(c, command.Traffic{BytesOut: int64(n), Writes: 1})
	c.sending.drop(&t.server.buffers, n)
	c.holds.sorted -= n
	c.refill()
}

func (t *turn) count(c *conn, traffic command.Traffic) {
	t.traffic.Add(traffic)
	c.traffic.Add(traffic)
	c.lastActive = t.now
}

// endOfInput says that a client has closed its side. What it sent is still run and answered.
func (t *turn) endOfInput(c *conn) {
	t.touch(c)
	c.inputEnded = true
	c.client.Leave()
}

// failed says that a connection's socket is of no more use.
func (t *turn) failed(c *conn) {
	t.touch(c)
	if c.batched {
		t.runBatch()
	}
	c.abort()
}

// finish runs what is left of the turn's work, and leaves each connection's output ready to send.
// It returns the connections that were touched, and takes spare to list the next turn's in.
func (t *turn) finish(spare []*conn) []*conn {
	t.runBatch()
	for _, c := range t.touched {
		if !c.closing() && t.server.draining.Load() {
			c.takePushes()
			c.takeFeed()
			c.hangUp()
		}
		t.catchUp(c)
		c.takePushes()
		c.takeFeed()
		c.sealReply()
		c.sortOutput()
		t.enforceOutputLimit(c)
		c.touched = false
		c.client.Show(c.activity())
	}
	t.publishTraffic()
	touched := t.touched
	t.touched = spare[:0]
	return touched
}

func (t *turn) publishTraffic() {
	if t.traffic != (command.Traffic{}) {
		t.executor.CountTraffic(t.traffic)
		t.traffic = command.Traffic{}
	}
}

func (t *turn) runBatch() {
	if len(t.batch) == 0 {
		return
	}
	t.executor.Start()
	for i := range t.batch {
		t.runSpan(&t.batch[i])
	}
	t.executor.Finish()
	t.batch = t.batch[:0]
	if len(t.interruptions) > 0 {
		t.settleInterruptions()
	}
}

func (t *turn) runSpan(s *span) {
	c := s.conn
	if c.batched = false; c.skipBatch {
		return
	}
	if c.followsLoss() {
		c.skipBatch = true
		c.hangUp() // the end of the turn drops it
		return
	}
	for next := s.first; next < s.end; {
		if c.takePushes(); len(c.reply.Buf) >= replyChunkBytes {
			c.sealReply()
		}
		if c.throttled() || c.allowance.Work <= 0 {
			t.interrupt(s, next, nil)
			return
		}
		c.openReply()
		c.allowance.ReplyBytes = replyChunkBytes
		var err error
		if next, err = t.executor.Run(c.client, &c.reply, next, s.end, &c.allowance); c.reply.Loan != nil {
			c.queueLoan()
		}
		if err != nil {
			t.interrupt(s, next, err)
			return
		}
	}
}
