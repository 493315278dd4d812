package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// ErrHangUp ends a command after which the connection is to be closed, once its replies are sent.
var ErrHangUp = errors.New("the connection is to be closed")

// Allowance limits a client's share of a loop.
type Allowance struct {
	// ReplyBytes is the size of the reply buffer at which Run stops.
	ReplyBytes int
	// Work is in the bytes of engine.Tx.AffordBytes. Run takes from it, and stops when none is left.
	Work int
}

// callWork is what any command counts as.
const callWork = 512

// Run runs one client's requests from first up to end, for as long as the allowance lasts, and returns the first
// that it has not finished. An error concerns that one, and the client's later ones must then be skipped:
//
//   - an *engine.Retry: the request must be passed to RunOffLoop
//   - a *Blocked: the reply will come later
//   - ErrHangUp
func (x *Executor) Run(client *Client, reply *resp.Writer, first, end int, allowance *Allowance) (int, error) {
	x.call.Client, x.call.Reply, reply.RESP3, x.mode = client, reply, client.RESP3, engine.Short
	reply.Budget = x
	for ; first < end && allowance.Work > 0 && len(reply.Buf) < allowance.ReplyBytes; first++ {
		x.replyStart = reply.Mark()
		work, err := x.run(first)
		if client.special&concernsReply != 0 {
			x.call.settleReply(err)
		}
		if err != nil {
			return first, err
		}
		if allowance.Work -= callWork + work + x.takeCharges(); client.Pushes.Pending() {
			return first + 1, nil // they come before the next reply
		}
	}
	return first, nil
}

func (x *Executor) takeCharges() (work int) {
	work, x.charged = x.charged, 0
	return work
}

// load points a call at a request.
func (x *Executor) load(c *Call, i int) {
	before, r := &x.requests[i], &x.requests[i+1]
	c.Args, c.Keys = x.args[before.argEnd:r.argEnd], x.keys[before.keyEnd:r.keyEnd]
}

func (x *Executor) run(i int) (work int, err error) {
	c := &x.call
	x.load(c, i)
	id := x.requests[i+1].command
	if id == noCommand {
		return 0, x.reject(c, nil)
	}
	command := x.instance.table.all[id]
	if !command.AcceptsCount(len(c.Args)) {
		return 0, x.reject(c, command)
	}
	if len(c.Args) > maxLoopArgs && !c.offLoop {
		return 0, &engine.Retry{Mode: engine.Long}
	}
	if command != c.command {
		x.before(command)
		c.command, c.Tx = command, nil
	}
	state := c.special()
	if state != 0 {
		if run, err := x.screen(c, state); !run {
			return 0, err
		}
	}
	var tx *engine.Tx
	if command.needsTx {
		var retry *engine.Retry
		mode := x.mode
		if command.Script {
			if mode, retry = x.modeForScript(); retry != nil {
				return 0, retry
			}
		}
		grows := command.Flags&spec.DenyOOM != 0
		if command.Script || grows && x.instance.engine.Pressed() {
			if err := c.admitGrowth(command.Flags, command.Script); err != nil {
				return 0, x.decline(c, err)
			}
		}
		if tx, retry = x.worker.Begin(mode, c.Client.DB, c.Keys); retry != nil {
			return 0, retry
		}
		if c.Tx = tx; state&(untouching|writesPaused) != 0 {
			if err := c.restrain(state); err != nil {
				return 0, x.turnAway(c, err)
			}
		}
		if special(x.instance.special.Load())&(loading|following) != 0 {
			if err := c.lateRefusal(command.Flags); err != nil {
				return 0, x.turnAway(c, err)
			}
		}
		if command.Flags&(spec.Write|spec.MayReplicate) != 0 && tx.Journalled() {
			if err := admitWrite(tx, c.Keys, command.Flags); err != nil {
				return 0, x.turnAway(c, err)
			}
		}
		if grows && mode != engine.Short {
			if err := tx.ReserveFor(c.Args, c.Keys); err != nil {
				return 0, x.turnAway(c, err)
			}
		}
	}
	c.Client.lastCommand = command
	start := c.Reply.Mark()
	if err = command.Run(c); err != nil || c.Reply.Overflowed {
		err = c.refuseOverflow(err)
		if retry, ok := err.(*engine.Retry); ok { //nolint:errorlint // never wrapped
			if c.Reply.Rewind(start); tx != nil {
				tx.Abandon()
			}
			return 0, retry
		}
		err = x.conclude(c, start, err)
	}
	if state != 0 {
		c.observe(state, nil)
	}
	if tx != nil {
		work = tx.Commit(c.Args)
		c.Client.Awaits = max(c.Client.Awaits, tx.Position())
	}
	c.Client.commands++
	if x.after(c, i); command.Script {
		x.afterScript()
	}
	return work, err
}

func isRetry(err error) bool {
	_, retry := errors.AsType[*engine.Retry](err)
	return retry
}

// admitWrite is Tx.AdmitWrite for a command with some flags. One that only may write, as a script, is not refused.
func admitWrite(tx *engine.Tx, keys []engine.Key, flags spec.Flags) error {
	if err := tx.AdmitWrite(keys); err != nil && (flags&spec.Write != 0 || isRetry(err)) {
		return err
	}
	return nil
}

// turnAway ends a call whose transaction was not admitted.
func (x *Executor) turnAway(c *Call, err error) error {
	c.Tx.Abandon()
	return x.decline(c, err)
}

// conclude turns a handler's error into its reply, unless it is one that Run returns.
func (x *Executor) conclude(c *Call, start resp.Mark, err error) error {
	if _, blocked := errors.AsType[*Blocked](err); blocked || errors.Is(err, ErrHangUp) {
		return err
	}
	c.Reply.Rewind(start)
	x.instance.ReplyError(c.Reply, err)
	x.meter.countFailure(c.command)
	return nil
}

// reject answers a call that cannot reach a handler.
func (x *Executor) reject(c *Call, command *Command) error {
	switch c.Client.lastCommand = command; {
	case len(c.Args) == 0:
	case command != nil:
		x.refuse(c, command, errArity(command.Name))
	case is(c.Args[0], "post") || is(c.Args[0], "host:"):
		// A web page can make a browser send HTTP here, with commands in the body.
		x.instance.logger.Warn("Closed a connection that sent HTTP", "addr", c.Client.Addr)
		c.Reply.Rewind(0)
		return ErrHangUp
	default:
		x.refuse(c, nil, x.instance.table.errUnknown(c.Args))
	}
	return nil
}
