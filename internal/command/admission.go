package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
)

// A request passes three stages before its handler runs. Executor.run skips each that has nothing to do.
//
//  1. vet: it names a command, and has the right number of arguments.
//  2. screen: its client may run it, here and now, and there is memory for it.
//  3. confirm: once its transaction has begun, what may have changed during the wait for that is checked again.
//
// A stage returns nil to go on, and decline deals with anything else. EXEC begins its own transaction, and calls confirm
// for all of its commands at once. A script's commands are admitted in admission_scripts.go.

// errAnswered ends a request that needs no reply, or has had it.
var errAnswered = errors.New("the request has been answered")

// vet is for a request that names no command, or whose number of arguments is wrong or large.
func (c *Call) vet(command *row) error {
	switch {
	case len(c.Args) == 0:
		c.Client.lastCommand = nil
		return errAnswered
	case command == nil && (handler.Is(c.Args[0], "post") || handler.Is(c.Args[0], "host:")):
		// A web page can make a browser send HTTP here, with commands in the body.
		c.Instance().logger.Warn("Closed a connection that sent HTTP", "addr", c.Client.Addr)
		c.Reply.Rewind(0)
		return ErrHangUp
	case command == nil:
		return c.Instance().table.errUnknown(c.Args)
	case !command.AcceptsCount(len(c.Args)):
		return handler.ErrArity(command.Name)
	case !c.offLoop:
		return &engine.Retry{Mode: engine.Long}
	}
	return nil
}

// screen is for a special state, an unusual command, or a want of memory. It returns the mode for the transaction.
func (c *Call) screen(state special) (mode engine.Mode, err error) {
	x, command := c.executor, c.command
	if mode = x.mode; state != 0 {
		if err := c.screenSpecial(state); err != nil {
			return 0, err
		}
	}
	// A redirection comes before a want of memory. In a special state, refusal has seen to that.
	if x.routes && (state == 0 || command.onShardChannels) {
		if err := c.fence(); err != nil {
			return 0, err
		}
	}
	if command.Script {
		if mode, err = x.modeForScript(); err != nil {
			return 0, err
		}
	}
	if state&tracks != 0 && x.instance.engine.Pressed() {
		c.evictBeforeReply()
	}
	if command.Script || command.needsTx && command.Flags&spec.DenyOOM != 0 && x.instance.engine.Pressed() {
		err = c.admitGrowth(command.Flags, command.Script)
	}
	return mode, err
}

func (c *Call) screenSpecial(state special) error {
	if state&weighingKeys != 0 {
		c.markForWeighing()
	}
	if t := c.Client.transaction; t != nil && t.parked != nil {
		return nil // half of it has been done
	}
	if state&behind != 0 {
		// The courier may have finished since the connection last took its pushes.
		if c.Client.sender.Behind() || c.Client.Pushes.Pending() {
			return &engine.Retry{}
		}
		c.Client.setSpecial(behind, false)
	}
	if state&subscribed != 0 && !c.Client.isSubscriber() { // its shard channels have moved
		c.Client.setSpecial(subscribed, false)
		state &^= subscribed
	}
	if err := c.refusal(state); err != nil {
		return err
	}
	if state&allPaused != 0 || state&writesPaused != 0 && c.mayWrite(false) {
		return &c.Instance().pause.retry
	}
	if state&queueing != 0 && !c.command.Unqueued {
		return c.enqueue()
	}
	return nil
}

// refusal returns the reason that a command which a client has sent may not run now, or nil. The order is Redis's.
func (c *Call) refusal(state special) error {
	if state&anonymous != 0 && c.command.Flags&spec.NoAuth == 0 {
		return errNoAuth
	}
	if state&queueing != 0 && c.command.Flags&spec.NoMulti != 0 {
		return errNotInTransaction
	}
	if state&restricted != 0 {
		if err := c.permit(); err != nil {
			return err
		}
	}
	if c.executor.routes {
		if err := c.routingRefusal(); err != nil {
			return err
		}
	}
	if state&concernsRole != 0 {
		if err := c.roleRefusal(state); err != nil {
			return err
		}
	}
	if state&subscribed != 0 && !c.maySubscriberRun() {
		return handler.Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", c.Name())
	}
	if state&monitoring != 0 && !c.mayMonitorRun() {
		return errMonitorOnKeys
	}
	if state&queueing != 0 && c.command.Name == "debug" && !c.mayDebug() {
		return errDebugDisabled
	}
	if state&stale != 0 && c.flags()&spec.Stale == 0 {
		return errStale
	}
	if state&loading != 0 && c.command.Flags&spec.Loading == 0 {
		return errLoading
	}
	if state&scriptBusy != 0 {
		return c.busyRefusal()
	}
	return nil
}

// mayWrite is the flags of the commands that the journal must admit.
const mayWrite = spec.Write | spec.MayReplicate

// confirm is for a call with some flags whose transaction has just begun. It must be abandoned after an error.
func (c *Call) confirm(flags spec.Flags) error {
	state, tx := c.special(), c.Tx
	if c.executor.routes {
		if err := c.fence(); err != nil {
			return err
		}
	}
	if state&(loading|following) != 0 {
		if err := c.confirmRole(state, flags); err != nil {
			return err
		}
	}
	if tx.NoTouch = state&untouching != 0; state&writesPaused != 0 {
		if tx.KeepExpired = true; state&allPaused != 0 || c.mayWrite(tx.Mode() == engine.Alone) {
			return &c.Instance().pause.retry
		}
	}
	if flags&mayWrite != 0 && tx.Journalled() {
		// What only may write, as a script, waits for the journal but is not refused.
		if err := tx.AdmitWrite(c.Keys); err != nil && (flags&spec.Write != 0 || engine.IsRetry(err)) {
			return err
		}
	}
	if flags&spec.DenyOOM != 0 && tx.Mode() != engine.Short {
		tx.MayCopy(c.Keys)
		return tx.ReserveFor(c.Args)
	}
	return nil
}

// decline ends a request that a stage has stopped, and returns what Run is to. A refusal dooms an open transaction.
// command is nil if there is no such command.
func (c *Call) decline(command *row, err error) error {
	switch {
	case errors.Is(err, errAnswered):
		return nil
	case errors.Is(err, ErrHangUp) || engine.IsRetry(err):
		return err
	}
	if c.Client.lastCommand = command; command != nil {
		c.executor.meter.countRejection(command)
	}
	if command != nil && command.Name == "exec" {
		err = c.Client.abortTransaction(err)
	} else if c.Client.transaction != nil {
		c.Client.transaction.doomed = true
	}
	c.Instance().ReplyError(c.Reply, err)
	return nil
}
