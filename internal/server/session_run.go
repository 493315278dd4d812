package server

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Do is Run for one request.
func (n *Session) Do(ctx context.Context, args ...string) (resp.Reply, error) {
	request := make([][]byte, len(args))
	for i, arg := range args {
		request[i] = []byte(arg)
	}
	var reply [1]resp.Reply
	_, err := n.Run(ctx, [][][]byte{request}, reply[:])
	return reply[0], err
}

// Run runs requests in order, as a pipeline, and fills in a reply for each once all are durable. An error reply is a
// reply like any other. Run returns how many there are, and the reason if that is not all.
//
// ctx ends a wait for a key, for the end of CLIENT PAUSE or in WAITAOF, and is looked at between batches. The command
// that it stops has had no effect, and the session can go on. A command that has had one is always answered.
func (n *Session) Run(ctx context.Context, requests [][][]byte, replies []resp.Reply) (int, error) {
	if err := n.checkSizes(requests); err != nil {
		return 0, err
	}
	knownLosses, open := n.beginRun()
	if !open {
		return 0, ErrSessionClosed
	}
	var err error
	for len(n.ends) < len(requests) && err == nil {
		if err = ctx.Err(); err == nil {
			err = n.runSome(ctx, requests[len(n.ends):])
		}
	}
	hangUp := err != nil && errors.Is(err, command.ErrHangUp)
	if !n.endRun(knownLosses, hangUp) {
		n.ends = n.ends[:0]
		err = ErrSessionLost
	} else if len(n.ends) == len(requests) {
		err = nil
	} else if hangUp {
		err = ErrSessionLost
	}
	return n.handOver(replies), err
}

func (n *Session) checkSizes(requests [][][]byte) error {
	limit := min(n.conn.server.config.Current().ProtoMaxBulkLen, keyspace.MaxLength)
	for _, args := range requests {
		if len(args) == 0 {
			return errors.New("a command needs a name")
		}
		for _, arg := range args {
			if int64(len(arg)) > limit {
				return fmt.Errorf("an argument of %d bytes is longer than proto-max-bulk-len", len(arg))
			}
		}
	}
	return nil
}

func (n *Session) beginRun() (knownLosses int, open bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := &n.conn
	if c.holds.losses < len(c.server.room.knownLosses()) && !n.released {
		n.settle() // or the positions to come would be taken for ones that were lost
	}
	c.suspended = !n.released && !c.client.Expelled()
	return c.holds.losses, c.suspended
}

// runSome runs a batch from the start of requests, or less if one has to wait.
func (n *Session) runSome(ctx context.Context, requests [][][]byte) error {
	in, client := n.conn.server.instance, n.conn.client
	if len(n.ends) > 0 && client.Pushes.Closed() {
		return command.ErrHangUp
	}
	x := in.Borrow()
	for _, args := range requests {
		if x.Full() || isLarge(args) {
			break
		}
		x.QueueArgs(client, args)
	}
	queued, next := x.Queued(), 0
	n.allowance = command.Allowance{ReplyBytes: math.MaxInt, Work: turnWork}
	var err error
	for x.Start(); next < queued && n.allowance.Work > 0 && err == nil; {
		if next, err = x.Run(client, &n.typed, next, next+1, &n.allowance); err == nil {
			n.ends = append(n.ends, len(n.typed.Buf))
		}
	}
	x.Finish()
	in.Return(x)
	if err == nil && queued > 0 {
		return nil
	}
	return n.runSlowly(ctx, requests[next], err)
}

func isLarge(args [][]byte) bool {
	size := 0
	for _, arg := range args {
		size += len(arg)
	}
	return size > command.MaxLoopRequestBytes
}

// runSlowly finishes a request for which Executor.Run has returned err, or that was too large for it.
func (n *Session) runSlowly(ctx context.Context, args [][]byte, err error) error {
	c, start := &n.conn, 0
	if len(n.ends) > 0 {
		start = n.ends[len(n.ends)-1]
	}
	showWaiting := func(*turn) { c.client.ShowSession() }
	if retry, again := errors.AsType[*engine.Retry](err); again || err == nil {
		n.takeTurn(showWaiting)
		err = c.server.instance.RunArgsOffLoop(ctx, c.client, &n.typed, args, retry)
	}
	if blocked, ok := errors.AsType[*command.Blocked](err); ok {
		n.takeTurn(showWaiting)
		err = n.awaitBlocked(ctx, blocked)
	}
	switch {
	case len(n.typed.Buf) < start: // the request looked like HTTP, which takes back all replies
		n.ends = n.ends[:0]
	case err == nil || len(n.typed.Buf) > start: // QUIT has both a reply and an error
		n.ends = append(n.ends, len(n.typed.Buf))
	}
	return err
}

func (n *Session) awaitBlocked(ctx context.Context, blocked *command.Blocked) error {
	over := make(chan struct{})
	blocked.Notify(func() { close(over) })
	select {
	case <-over:
	case <-ctx.Done():
		blocked.Abort()
		<-over
	}
	reply, err := blocked.Finish()
	if n.typed.Buf = append(n.typed.Buf, reply...); err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// endRun waits until the replies may be seen, and reports whether they ever may.
func (n *Session) endRun(knownLosses int, hangUp bool) (durable bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := &n.conn
	if durable = n.awaitSettled(knownLosses); !durable || hangUp {
		c.abort()
	}
	c.suspended, c.lastActive = false, c.server.instance.Uptime()
	n.settleAt(c.lastActive)
	return durable
}

func (n *Session) awaitSettled(knownLosses int) bool {
	c, room := &n.conn, &n.conn.server.room
	for position, listed := c.client.Awaits, false; ; n.changed.Wait() {
		settled, losses := room.settled.Load(), room.knownLosses() // in this order, as in sortOutput
		switch {
		case knownLosses < len(losses) && position > losses[knownLosses]:
			return false
		case position <= settled:
			return true
		case c.aborted:
			return false
		case !listed:
			room.enter(c, position)
			listed = true
		}
	}
}

// handOver copies the replies out, and readies the session for more.
func (n *Session) handOver(replies []resp.Reply) int {
	start, count := 0, len(n.ends)
	for i, end := range n.ends {
		replies[i], start = resp.ReadTyped(n.typed.Buf[start:end]), end
	}
	if n.typed.Buf, n.ends = n.typed.Buf[:0], n.ends[:0]; cap(n.typed.Buf) > replyChunkBytes {
		n.typed.Buf, n.ends = nil, nil
	}
	return count
}
