package server

import (
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

// takePushes puts what others have pushed to the client after its replies so far.
func (c *conn) takePushes() {
	if !c.client.Pushes.Pending() {
		return
	}
	var after int64
	after, c.heldPushBytes = c.client.Pushes.Take(c.addPush)
	c.awaits, c.holds.tainted = max(c.awaits, after), c.holds.tainted || c.server.room.hasLost(after)
}

func (c *conn) addPush(bytes []byte, shared bool) {
	if shared {
		c.sealReply()
		c.sending.push(&buffer{bytes: bytes, shared: true})
		return
	}
	if len(c.reply.Buf) >= replyChunkBytes {
		c.sealReply()
	}
	c.openReply()
	c.reply.Buf = append(c.reply.Buf, bytes...)
}

// hangUp runs no more commands, and closes the connection once the output so far is sent.
func (c *conn) hangUp() {
	c.hangingUp = true
	c.client.Pushes.Close()
}

// softLimit is a connection's time above the soft part of client-output-buffer-limit.
type softLimit struct {
	since time.Duration
	timer *time.Timer // nil while it is below
}

func (s *softLimit) clear() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

// enforceOutputLimit closes a connection that has too much unsent, or has had for too long.
func (t *turn) enforceOutputLimit(c *conn) {
	// As in Redis, the first buffer is free.
	bytes := int64(c.owed())
	if bytes <= newBufferBytes || c.aborted {
		c.soft.clear()
		return
	}
	if limit := c.client.OutputLimit(); limit.Hard > 0 && bytes >= limit.Hard || t.softLimitPassed(c, bytes, limit) {
		t.server.logger.Warn("Closed a client that passed client-output-buffer-limit", "addr", c.client.Addr, "bytes", bytes)
		t.server.instance.OutputLimitDrops.Add(1)
		c.abort()
	}
}

func (t *turn) softLimitPassed(c *conn, bytes int64, limit config.OutputLimit) bool {
	// A client that neither reads nor is sent more has no turns of its own.
	const lookEvery = time.Second
	switch {
	case limit.Soft == 0 || bytes < limit.Soft:
		c.soft.clear()
		return false
	case c.soft.timer == nil:
		c.soft = softLimit{t.now, time.AfterFunc(lookEvery, func() { c.home.wake(c) })}
		return false
	}
	c.soft.timer.Reset(lookEvery)
	return int64((t.now-c.soft.since)/time.Second) > limit.SoftSeconds
}
