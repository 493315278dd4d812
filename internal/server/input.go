package server

import "github.com/sorreldb/sorrel/internal/keyspace"

// catchUp runs input that had to wait.
func (t *turn) catchUp(c *conn) {
	for moved := 0; c.runnable() && c.allowance.Work > 0 && moved < maxBacklogBytes; {
		if c.unparsed {
			t.consume(c, nil)
			continue
		}
		data := c.backlog.front()
		t.consume(c, data)
		t.runBatch()
		c.backlog.drop(&t.server.buffers, len(data))
		moved += len(data)
	}
}

// consume batches the whole requests in a connection's held input and data, and holds the rest.
func (t *turn) consume(c *conn, data []byte) {
	wasHeld := len(c.held.bytes) > 0
	if c.unparsed, c.skipBatch = false, false; wasHeld {
		if !t.hold(c, data) {
			return
		}
		data = c.held.bytes
	}
	for len(data) > 0 && !c.skipBatch {
		anonymous := c.client.Anonymous()
		if anonymous && c.batched {
			t.runBatch() // it may log in, and then the next request may be of any size
			continue
		}
		first, size := t.executor.Queued(), 0
		if !c.framer.Started() && !anonymous {
			size = t.executor.QueueArrays(c.client, data)
		}
		if size == 0 {
			if size = t.queueUnusual(c, data); size == 0 {
				break
			}
		}
		t.batch = append(t.batch, span{c, data, first, t.executor.Queued()})
		if c.batched, data = true, data[size:]; t.executor.Full() {
			t.runBatch()
		}
	}
	// Calls may wait for other connections' only if nothing must be done to the input after them.
	if wasHeld || len(data) > 0 {
		if t.runBatch(); !c.skipBatch {
			t.holdRest(c, data)
		}
	}
}

// queueUnusual deals with a request that is inline, incomplete, malformed or large. It returns the size if it
// queued one.
func (t *turn) queueUnusual(c *conn, data []byte) int {
	size, err := t.measure(c, data)
	if err == nil && t.executor.Takes(data[:size]) {
		if size == 0 {
			return 0
		}
		if err = t.executor.Queue(c.client, data[:size]); err == nil {
			return size
		}
	}
	if t.runBatch(); !c.skipBatch {
		if c.skipBatch = true; err != nil {
			t.conclude(c, err)
		} else {
			t.runOffLoop(c, data, size, nil)
		}
	}
	return 0
}

func (t *turn) measure(c *conn, data []byte) (int, error) {
	if c.client.Anonymous() {
		return c.framer.MeasureAnonymous(data)
	}
	return c.framer.Measure(data, min(t.server.config.Current().ProtoMaxBulkLen, keyspace.MaxLength))
}

func (t *turn) hold(c *conn, data []byte) bool {
	err := c.held.add(&t.server.buffers, data)
	if err != nil {
		t.server.logger.Warn("Closed a client whose request found no memory", "addr", c.client.Addr, "error", err)
		c.abort()
	}
	return err == nil
}

// holdRest makes rest the held input. It is the end of what is held, or else of the driver's buffer.
func (t *turn) holdRest(c *conn, rest []byte) bool {
	if len(c.held.bytes) > 0 {
		c.held.keep(&t.server.buffers, len(rest))
		return true
	}
	return t.hold(c, rest)
}
