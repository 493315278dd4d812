package command

import (
	"bytes"
	"math"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

const errUnblocked handler.Error = "UNBLOCKED client unblocked via CLIENT UNBLOCK"

// Blocked is the error of a command that waits for a key. Whoever receives it calls Notify, and later Finish.
type Blocked struct {
	client *Client
	waiter engine.Waiter
	reply  resp.Writer
	timer  *time.Timer
	// position is what the reply waits for in the journal.
	position int64
	// aborted means that the client went away, so there is no reply.
	aborted bool
	// served means that the reply has data, so that pushes are held until it has its place.
	served bool
	// muted means that CLIENT REPLY has turned the reply off.
	muted bool
	// answer and cancel belong to blockUntil.
	answer func(*resp.Writer)
	cancel func()
	// log adds the command to the slow log, which lists only those that have ended.
	log func()
	// countFailure, if set, tells the statistics of an error.
	countFailure func()

	// The wait can end before Notify is called. Whichever of the two comes second calls notify.
	notify   func()
	arrivals atomic.Int32
}

func (*Blocked) Error() string { return "the command waits for a key" }

// Block implements handler.Server.
func (c *Call) Block(w handler.Wait) error {
	if c.Nested() {
		if w.Sources < len(c.Keys) {
			c.Reply.Null()
		} else {
			c.Reply.NullArray()
		}
		return nil
	}
	b := &Blocked{client: c.Client, reply: resp.Writer{RESP3: c.Client.RESP3, Typed: c.Reply.Typed}}
	later := &Call{Client: c.Client, command: c.command}
	later.init(c.Instance(), nil)
	later.Args, later.Keys, later.Reply = cloneArgs(c.Args), make([]engine.Key, len(c.Keys)), &b.reply
	for i, key := range c.Keys {
		later.Keys[i] = engine.Key{Name: bytes.Clone(key.Name), Hash: key.Hash, Write: true}
	}
	b.waiter.ReadyAt, b.waiter.NeedsKeys = w.ReadyAt, w.NeedsKeys
	b.waiter.Kind, b.waiter.Keys = w.Kind, later.Keys[:w.Sources]
	if w.Sources < len(later.Keys) {
		b.waiter.Destination = &later.Keys[w.Sources]
	}
	tracked, meter := c.isTracked(), &c.executor.meter
	b.countFailure = func() { meter.countFailure(later.command) }
	b.waiter.Serve = func(tx *engine.Tx, i int) {
		later.Tx, b.served = tx, true
		b.client.Pushes.Hold()
		// The client's rights may have changed while it waited.
		err := later.permit()
		if err == nil {
			err = w.Take(&later.Call, i)
		}
		if err != nil {
			b.reply.Rewind(0)
			b.client.instance.ReplyError(&b.reply, err)
			b.countFailure()
		}
		if tracked {
			later.trackKeys()
		}
		tx.AfterCommit(func(position int64) {
			b.position = position
			b.arrive()
		})
	}
	b.begin(c.Tx, w.Timeout)
	return b
}

func (b *Blocked) begin(tx *engine.Tx, timeout time.Duration) {
	// Whoever sees the client counted as blocked must be able to unblock it.
	b.client.blocked.Store(b)
	tx.Block(&b.waiter)
	if timeout > 0 {
		b.timer = time.AfterFunc(timeout, func() { b.interrupt(nil) })
	}
	if b.client.gone.Load() {
		b.Abort()
	}
}

func cloneArgs(args [][]byte) [][]byte {
	all, clones := bytes.Join(args, nil), make([][]byte, len(args))
	for i, arg := range args {
		clones[i], all = all[:len(arg)], all[len(arg):]
	}
	return clones
}

func (b *Blocked) claim() bool { return b.client.instance.engine.Claim(&b.waiter) }

// interrupt ends the wait with an error or, given nil, as a timeout does. It reports whether it was in time.
func (b *Blocked) interrupt(err error) bool {
	if !b.claim() {
		return false
	}
	if err != nil {
		if b.client.instance.ReplyError(&b.reply, err); b.countFailure != nil {
			b.countFailure()
		}
	} else if b.answer != nil {
		b.answer(&b.reply)
	} else {
		b.reply.NullArray()
	}
	b.arrive()
	return true
}

// Abort ends the wait with no reply and no effect, unless it is over already.
func (b *Blocked) Abort() {
	if b.claim() {
		b.aborted = true
		b.arrive()
	}
}

func (b *Blocked) arrive() {
	if b.arrivals.Add(1) == 2 {
		b.notify()
	}
}

// Notify has f called once the wait is over. f may run on any goroutine, under locks, and must not wait.
func (b *Blocked) Notify(f func()) {
	b.notify = f
	b.arrive()
}

// Finish returns the reply of a wait that is over, and ErrHangUp if the client has gone away.
// The caller must not be in the middle of a batch.
func (b *Blocked) Finish() ([]byte, error) {
	if b.timer != nil {
		b.timer.Stop()
	}
	if b.cancel != nil {
		b.cancel()
	}
	b.client.blocked.Store(nil)
	b.client.Awaits = max(b.client.Awaits, b.position)
	b.client.instance.engine.Forget(&b.waiter)
	if b.served {
		b.client.streamed = math.MaxInt64 // its write is in the frame of another client
		b.client.Pushes.Release()
	}
	if b.aborted {
		return nil, ErrHangUp
	}
	if b.log != nil {
		b.log()
	}
	if b.muted {
		return nil, nil
	}
	return b.reply.Buf, nil
}
