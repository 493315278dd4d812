package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
)

// special is a set of the states, of a client or of the server, in which a command does not simply run. While both
// are empty, none of this file costs anything.
type special uint32

const (
	// Of a client.
	queueing special = 1 << iota // between MULTI and EXEC
	subscribed
	monitoring
	tracks
	cachingChosen // by CLIENT CACHING, for the next command
	repliesOff
	skipsReply
	skipsNextReply
	behind     // a courier has some of what its commands pushed
	untouching // by CLIENT NO-TOUCH

	// Imposed on a client, by any goroutine.
	anonymous  // it must log in
	restricted // its user may not do everything

	// Of the server.
	monitored
	weighingKeys // for HOTKEYS
	loading      // the data is not all in memory
	scriptBusy
	writesPaused
	allPaused
	following       // the data is a copy of another server's
	writableReplica // clients may write to it all the same; only with following
	stale           // and it is not to be read; only with following
	fewReplicas     // than min-replicas-to-write
	clusterDown     // by cluster-require-full-coverage
)

// concernsReply is the states for Call.settleReply.
const concernsReply = tracks | repliesOff | skipsReply | skipsNextReply

func (c *Call) special() special {
	return c.Client.special | special(c.Client.imposed.Load()|c.Client.instance.special.Load())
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
	if state&stale != 0 && c.command.Flags&spec.Stale == 0 {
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

// screen deals with a request in a special state, and reports whether its handler is to run.
func (x *Executor) screen(c *Call, state special) (run bool, err error) {
	if state&weighingKeys != 0 {
		c.markForWeighing()
	}
	if t := c.Client.transaction; t != nil && t.parked != nil {
		return true, nil // half of it has been done
	}
	if state&behind != 0 {
		// The courier may have finished since the connection last took its pushes.
		if c.Client.sender.Behind() || c.Client.Pushes.Pending() {
			return false, &engine.Retry{}
		}
		c.Client.setSpecial(behind, false)
	}
	if state&subscribed != 0 && !c.Client.isSubscriber() { // its shard channels have moved
		c.Client.setSpecial(subscribed, false)
		state &^= subscribed
	}
	if err := c.refusal(state); err != nil {
		x.refuse(c, c.command, err)
		return false, nil
	}
	if state&allPaused != 0 || state&writesPaused != 0 && c.mayWrite(false) {
		return false, &x.instance.pause.retry
	}
	if state&queueing != 0 && !c.command.Unqueued {
		if c.command.Flags&spec.DenyOOM != 0 {
			if err := x.makeRoom(); err != nil {
				return false, x.decline(c, err)
			}
		}
		return false, c.enqueue()
	}
	return true, nil
}

// refuse answers a request that is not run, which dooms an open transaction. command is nil if there is no such command.
func (x *Executor) refuse(c *Call, command *row, err error) {
	c.Client.errand = nil
	if c.Client.lastCommand = command; command != nil {
		x.meter.countRejection(command)
	}
	if command != nil && command.Name == "exec" {
		err = c.Client.abortTransaction(err)
	} else if c.Client.transaction != nil {
		c.Client.transaction.doomed = true
	}
	x.instance.ReplyError(c.Reply, err)
}
