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
	// ReplyBytes is the size of the reply buffer at which Run stops. It also stops after a reply with a loan.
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
	reply.Budget, x.charged = x, 0
	var err error
	for first < end && x.charged < allowance.Work && len(reply.Buf) < allowance.ReplyBytes && reply.Loan == nil {
		x.replyStart = reply.Mark()
		if err = x.run(first); client.special&concernsReply != 0 {
			x.call.settleReply(err)
		}
		if err != nil {
			break
		}
		first++
		if x.charged += callWork; client.Pushes.Pending() {
			break // they come before the next reply
		}
	}
	allowance.Work -= x.charged
	return first, err
}

// run is the path of every command: admit it, begin its transaction, run its handler, commit, count. Whatever most do not
// need is behind one of its tests, in another function.
func (x *Executor) run(i int) error {
	c, before, r := &x.call, &x.requests[i], &x.requests[i+1]
	c.Args, c.Keys = x.args[before.argEnd:r.argEnd], x.keys[before.keyEnd:r.keyEnd]
	command := x.instance.table.byID(r.command)
	if command == nil || uint(len(c.Args)-command.leastArgs) > command.spareArgs {
		if err := c.vet(command); err != nil {
			return c.decline(command, err)
		}
	}
	if command != c.command {
		x.before(command)
		c.command, c.Tx = command, nil
	}
	mode, state := x.mode, c.special()
	if state != 0 || command.unusual || command.Flags&spec.DenyOOM != 0 && x.instance.engine.Pressed() {
		var err error
		if mode, err = c.screen(state); err != nil {
			return c.decline(command, err)
		}
	}
	if command.needsTx {
		var retry *engine.Retry
		if c.Tx, retry = x.worker.Begin(mode, c.Client.DB, c.Keys); retry != nil {
			return retry
		}
		if uint32(state)|uint32(mode)|x.instance.special.Load() != 0 ||
			command.Flags&mayWrite != 0 && c.Tx.Journalled() ||
			x.routes && !x.worker.IsOneOpen(c.Keys) && !c.isOpenHere() {
			if err := c.confirm(command.Flags); err != nil {
				c.Tx.Abandon()
				return c.decline(command, err)
			}
		}
	}
	c.Client.lastCommand, x.handlerStart = command, c.Reply.Mark()
	err := command.Run(&c.Call)
	if err != nil || c.Reply.Overflowed {
		if err = x.conclude(c, err); engine.IsRetry(err) {
			return err
		}
	}
	if state != 0 {
		c.observe(state, nil)
	}
	if c.command.needsTx {
		x.charged += c.Tx.Commit(c.Args)
		c.Client.noteCommitted(c.Tx)
	}
	c.Client.commands++
	if x.after(c, i); c.command.Script {
		x.afterScript()
	}
	return err
}

// conclude turns a handler's error into its reply, unless it is one that Run returns.
func (x *Executor) conclude(c *Call, err error) error {
	err = c.refuseOverflow(err)
	if _, blocked := errors.AsType[*Blocked](err); blocked || errors.Is(err, ErrHangUp) {
		return err
	}
	if c.Reply.Rewind(x.handlerStart); engine.IsRetry(err) {
		if c.command.needsTx {
			c.Tx.Abandon()
		}
		return err
	}
	x.instance.ReplyError(c.Reply, err)
	x.meter.countFailure(c.command)
	return nil
}
