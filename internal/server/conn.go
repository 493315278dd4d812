package server

import (
	"bytes"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	// A client with this many bytes of replies unsent has no more commands run.
	highWaterBytes = 1 << 20
	// One send is given this much at most. Twice as much measured 15% slower.
	maxSendBytes = 512 << 10
	// Replies are queued in buffers of about this size.
	replyChunkBytes = 64 << 10
	// A client that sends faster than its commands run is not read while this much is waiting.
	maxBacklogBytes = 256 << 10
)

// home is a connection's driver, as other goroutines see it.
type home interface {
	// post has f called in a turn of the connection. It does not wait.
	post(c *conn, f func(*turn))
	// wake gives the connection a turn. It does not wait.
	wake(c *conn)
}

// conn is the state of one connection, whichever driver moves its bytes.
type conn struct {
	server *Server
	home   home
	client *command.Client

	// Input is run straight from the driver's buffer when it can be. Otherwise held has the next of it,
	// and backlog the rest.
	held     heldInput
	framer   resp.Framer
	unparsed bool // held may start with a whole request
	backlog  queue

	// Output is all of sending, and then reply, whose bytes are those of replyBuffer.
	sending     queue
	reply       resp.Writer
	replyBuffer *buffer
	// awaits is the highest journal position that any of the output waits for.
	awaits        int64
	holds         holds
	heldPushBytes int
	feeding       feeding
	soft          softLimit

	suspended  bool // a command runs off the loop, or is blocked
	blocked    bool
	inputEnded bool // the client will send no more, but may still read
	hangingUp  bool // no more commands are run, and the connection closes once its output is sent
	aborted    bool // it closes at once

	touched   bool // it is in the turn's list
	batched   bool // it has calls in the turn's batch
	skipBatch bool // the rest of those are not to be run
	allowance command.Allowance

	traffic    command.Traffic
	lastActive time.Duration

	socket socket
	tls    *tlsLayer // nil unless a loop drives it
}

// socket is what a loop keeps for a connection.
type socket struct {
	fd               int
	reading, writing bool // the kernel has been asked to report on it
	cancelled        bool // it has been asked to stop reading
	long             bool // its last request did not fit a read

	// These are for io_uring. A socket that is bulky or ending is only watched, and the loop reads it.
	bulky, ending bool
	watched       bool // reading means only to say when there is input
	awaitingEnd   bool
	resting       bool // after a send that found no room
}

func (c *conn) unsent() int     { return c.sending.len + len(c.reply.Buf) }
func (c *conn) owed() int       { return c.unsent() + c.heldPushBytes + c.feeding.lag }
func (c *conn) throttled() bool { return c.unsent() >= highWaterBytes }
func (c *conn) closing() bool   { return c.hangingUp || c.aborted }
func (c *conn) paused() bool    { return c.suspended || c.closing() || c.throttled() }
func (c *conn) hasInput() bool  { return c.unparsed || c.backlog.len > 0 }

// runnable reports whether the connection needs another turn, even if nothing happens to its socket.
func (c *conn) runnable() bool { return c.hasInput() && !c.paused() }

// wantsInput reports whether the socket should be read. One that is throttled for not reading is, because many write a whole
// pipeline before they read. A blocked one is, in order to see it leave.
func (c *conn) wantsInput() bool {
	return !c.closing() && !c.inputEnded && (c.backlog.len < maxBacklogBytes || c.blocked || c.unsent()-c.holds.bytes >= highWaterBytes)
}

// done reports whether the driver should close the socket and call release.
func (c *conn) done() bool {
	finished := c.hangingUp || c.inputEnded && !c.hasInput()
	return !c.suspended && (c.aborted || finished && c.unsent() == 0)
}

// abort gives up on the connection, and on its unsent replies.
func (c *conn) abort() {
	c.aborted = true
	c.server.instance.Disconnect(c.client)
}

func (c *conn) release() {
	c.abort()
	c.client.Release()
	c.soft.clear()
	c.holds = holds{}
	c.held.keep(&c.server.buffers, 0)
	c.sending.drop(&c.server.buffers, c.sending.len) // which gives back any loans
	c.backlog, c.reply, c.unparsed = queue{}, resp.Writer{}, false
}

// openReply makes sure that reply has a buffer.
func (c *conn) openReply() {
	if c.replyBuffer == nil {
		c.replyBuffer = c.server.buffers.get()
		c.reply.Buf, c.reply.Spares, c.reply.TakesLoans = c.replyBuffer.bytes, &c.server.buffers.long, true
	}
}

// sealReply moves the replies so far to the queue.
func (c *conn) sealReply() {
	b, pool := c.replyBuffer, &c.server.buffers
	if b == nil {
		return
	}
	if cap(c.reply.Buf) >= resp.MinSpareBytes { // the reply has moved out of the buffer, which is still of use
		pool.put(b)
		b = new(buffer)
	}
	b.bytes, c.replyBuffer, c.reply.Buf = c.reply.Buf, nil, nil
	if len(b.bytes) == 0 || c.sending.len > 0 && len(b.bytes) < cap(b.bytes)/2 {
		// Copying keeps a client that does not read from holding a buffer for each small reply.
		c.sending.write(pool, b.bytes)
		pool.put(b)
		return
	}
	c.sending.push(b)
}

// queueLoan moves the replies as far as their loan, and then that, to the queue.
func (c *conn) queueLoan() {
	loan := c.reply.Loan
	after := bytes.Clone(c.reply.Buf[loan.At:])
	c.reply.Buf, c.reply.Loan = c.reply.Buf[:loan.At], nil
	c.sealReply()
	c.sending.push(&buffer{bytes: loan.Bytes, shared: true, giveBack: loan.GiveBack})
	c.addReply(after)
}

// addReply adds a reply that was made elsewhere, and takes over its bytes.
func (c *conn) addReply(reply []byte) {
	if len(reply) < newBufferBytes {
		c.openReply()
		c.reply.Buf = append(c.reply.Buf, reply...)
		return
	}
	c.sealReply()
	c.sending.push(&buffer{bytes: reply})
}

// output returns the bytes to send next, between turns. They stay in place until turn.sent.
func (c *conn) output() []byte {
	var plain []byte
	if free := c.holds.sorted - c.holds.bytes; free > 0 && !c.aborted {
		plain = c.sending.front()
		plain = plain[:min(len(plain), free, maxSendBytes)]
	}
	if c.tls != nil && !c.aborted {
		return c.encryptedOutput(plain)
	}
	return plain
}

// outputPieces is output for a driver that can send several pieces at once: as many as fit in room, up to maxSendBytes.
func (c *conn) outputPieces(room [][]byte) [][]byte {
	switch output := c.output(); {
	case output == nil:
		return nil
	case c.tls != nil:
		return append(room[:0], output)
	}
	return c.sending.gather(room[:0], min(c.holds.sorted-c.holds.bytes, maxSendBytes))
}

func (c *conn) activity() command.Activity {
	return command.Activity{
		Traffic: c.traffic, LastActive: c.lastActive, Suspended: c.suspended,
		InputBytes: len(c.held.bytes) + c.backlog.len, OutputBytes: c.owed(),
		BufferBytes: len(c.held.space) + c.backlog.cap + c.sending.cap + c.heldPushBytes,
	}
}
