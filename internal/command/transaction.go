package command

import (
	"bytes"
	"errors"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	errNotInTransaction handler.Error = "ERR Command not allowed inside a transaction"
	errDoomed           handler.Error = "EXECABORT Transaction discarded because of previous errors."
)

func transactionCommands() []Command {
	const control = spec.NoScript | spec.Loading | spec.Stale | spec.Fast | spec.AllowBusy
	return []Command{
		{Run: onServer(multi), Unqueued: true, Spec: spec.Spec{Name: "multi", Arity: 1, Flags: control, Group: spec.Transactions, Since: "1.2.0",
			Summary: "Start queueing commands for a transaction.", Complexity: "O(1)"}},
		{Run: onServer(exec), Unqueued: true, Spec: spec.Spec{Name: "exec", Arity: 1, Flags: spec.NoScript | spec.Loading | spec.Stale | spec.SkipSlowlog, Group: spec.Transactions, Since: "1.2.0",
			Summary: "Run the queued commands as one, unless a watched key has changed.", Complexity: "That of the queued commands"}},
		{Run: onServer(discard), Unqueued: true, Spec: spec.Spec{Name: "discard", Arity: 1, Flags: control, Group: spec.Transactions, Since: "2.0.0",
			Summary: "Drop the queued commands, and stop watching keys.", Complexity: "O(N) in the watched keys"}},
		{Run: onServer(watch), Unqueued: true, Spec: spec.Spec{Name: "watch", Arity: -2, Flags: control, Group: spec.Transactions, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO)},
			Syntax:  "key...",
			Summary: "Make the next transaction fail if any of these keys changes first.", Complexity: "O(1) for each key"}},
		{Run: onServer(unwatch), Spec: spec.Spec{Name: "unwatch", Arity: 1, Flags: control, Group: spec.Transactions, Since: "2.2.0",
			Summary: "Stop watching keys.", Complexity: "O(N) in the watched keys"}},
	}
}

func multi(c *Call) error {
	if c.Client.transaction != nil {
		return handler.Error("ERR MULTI calls can not be nested")
	}
	t, ok := c.Instance().transactions.Get().(*transaction)
	if !ok {
		t = new(transaction)
	}
	c.Client.transaction = t
	c.Client.special |= queueing
	c.Reply.OK()
	return nil
}

func discard(c *Call) error {
	if c.Client.transaction == nil {
		return handler.Error("ERR DISCARD without MULTI")
	}
	if err := c.leaveLoopToUnwatch(); err != nil {
		return err
	}
	c.Client.endTransaction()
	c.Reply.OK()
	return nil
}

func watch(c *Call) error {
	if c.Client.transaction != nil {
		return handler.Error("ERR WATCH inside MULTI is not allowed")
	}
	for i := 0; i < len(c.Keys) && !c.Client.watch.Tripped(); i++ {
		c.Tx.Watch(&c.Client.watch, &c.Keys[i])
	}
	c.Reply.OK()
	return nil
}

func unwatch(c *Call) error {
	if !c.Nested() { // EXEC will do it
		if err := c.leaveLoopToUnwatch(); err != nil {
			return err
		}
		c.Instance().engine.Unwatch(&c.Client.watch)
	}
	c.Reply.OK()
	return nil
}

func (c *Call) leaveLoopToUnwatch() error {
	if c.Client.watch.Len() > engine.ShortElements {
		return c.LeaveLoop()
	}
	return nil
}

// endTransaction drops any queued commands and watched keys. The caller must hold no shard.
func (c *Client) endTransaction() {
	if t := c.transaction; t != nil {
		t.reset()
		c.instance.transactions.Put(t)
		c.transaction, c.special = nil, c.special&^queueing
	}
	if c.watch.Len() > 0 {
		c.instance.engine.Unwatch(&c.watch)
	}
}

// executing returns the transaction that the call is the EXEC of, or nil.
func (c *Call) executing() *transaction {
	if c.command.Name != "exec" {
		return nil
	}
	return c.Client.transaction
}

// flags returns those of the call's command, and for EXEC whether any of the queued ones writes or needs fresh data.
func (c *Call) flags() spec.Flags {
	if t := c.executing(); t != nil {
		return c.command.Flags&^(t.lacking&spec.Stale) | t.flags&spec.Write
	}
	return c.command.Flags
}

// abortTransaction ends the transaction of a client whose EXEC is refused, and returns the reply.
func (c *Client) abortTransaction(reason error) error {
	if c.endTransaction(); isRoutingError(reason) {
		return reason
	}
	return handler.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(reason.Error(), "ERR "))
}

// exec begins its own engine transaction, since its keys are not in its request.
func exec(c *Call) (err error) {
	t := c.Client.transaction
	switch {
	case t == nil:
		return handler.Error("ERR EXEC without MULTI")
	case t.doomed:
		err = errDoomed
	case t.parked != nil:
		var release func()
		c.Tx, release = c.executor.worker.Resume(t.parked)
		c.Reply.Buf = append(c.Reply.Buf, t.replied...)
		err = t.run(c, 0)
		release()
	default:
		err = t.begin(c)
	}
	if !engine.IsRetry(err) {
		c.Client.endTransaction()
	}
	c.Tx = nil
	return err
}

func (t *transaction) begin(c *Call) error {
	mode := c.executor.mode
	switch {
	case t.anyKey && mode != engine.Alone:
		return &engine.Retry{Mode: engine.Alone}
	case mode == engine.Short && t.bytes+queuedBytes*c.Client.watch.Len() > engine.ShortBytes:
		return &engine.Retry{Mode: engine.Long}
	}
	if err := c.admitGrowth(t.flags, t.anyKey); err != nil {
		return c.declineExec(err)
	}
	tx, retry := c.executor.worker.Begin(mode, c.Client.DB, t.keys(&c.Client.watch))
	if retry != nil {
		return retry
	}
	c.Tx = tx
	if err := c.confirm(t.flags & mayWrite); err != nil {
		tx.Abandon()
		return c.declineExec(err)
	}
	start := c.Reply.Mark()
	if tx.Intact(&c.Client.watch) {
		c.Reply.Array(t.count)
	} else {
		c.Reply.NullArray()
		t.next = nil
	}
	return t.run(c, start)
}

// declineExec ends an EXEC that was not admitted. Only a Retry keeps the queued commands.
func (c *Call) declineExec(err error) error {
	if engine.IsRetry(err) {
		return err
	}
	return c.Client.abortTransaction(err)
}

// admit returns the reason to refuse one command of a transaction that is under way, or nil.
func (t *transaction) admit(c *Call, q *queued) error {
	if err := c.permitQueued(q); err != nil {
		return err
	}
	if t.starved && q.command.Flags&mayWrite != 0 {
		c.executor.meter.countRejection(q.command)
		return engine.ErrFull
	}
	if len(q.keys) > 1 && c.Tx.Mode() != engine.Short {
		c.mayCopy(q.command, c.nestedKeys(q.command, q.args)) // q.keys are all claimed for writing
	}
	return nil
}

// run runs the commands that are left, and commits. If one is too much for a loop, it parks the transaction with the
// reply since start, and returns a Retry.
func (t *transaction) run(c *Call, start resp.Mark) (outcome error) {
	x := c.executor
	for ; t.next != nil; t.next = t.next.next {
		q := t.next
		if err := t.admit(c, q); err != nil {
			x.instance.ReplyError(c.Reply, err)
			continue
		}
		x.before(q.command)
		switch err := c.runNested(q.command, q.args, q.keys, c.Reply); {
		case err == nil:
		case errors.Is(err, ErrHangUp):
			outcome = err
		case engine.IsRetry(err) && c.Tx.Mode() == engine.Short:
			t.parked, t.replied = c.Tx.Park(t.allKeys), bytes.Clone(c.Reply.Buf[start:])
			return &engine.Retry{Parked: true}
		default:
			t.starved = t.starved || errors.Is(err, engine.ErrFull)
			x.instance.ReplyError(c.Reply, err)
		}
		x.afterQueued(c.Client, q)
	}
	c.Charge(c.Tx.Commit(nil) + t.count*callWork)
	c.Client.noteCommitted(c.Tx)
	return outcome
}
