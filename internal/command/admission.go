package command

import (
	"cmp"
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
)

// errAnswered ends a request that has had its reply without its handler being run.
var errAnswered = errors.New("the request has been answered")

// vet deals with a request that names no command, or whose number of arguments is wrong or large.
func (x *Executor) vet(c *Call, command *row) error {
	switch {
	case command != nil && command.AcceptsCount(len(c.Args)):
		if !c.offLoop {
			return &engine.Retry{Mode: engine.Long}
		}
		return nil
	case len(c.Args) == 0:
		c.Client.lastCommand = nil
	case command != nil:
		x.refuse(c, command, handler.ErrArity(command.Name))
	case handler.Is(c.Args[0], "post") || handler.Is(c.Args[0], "host:"):
		// A web page can make a browser send HTTP here, with commands in the body.
		x.instance.logger.Warn("Closed a connection that sent HTTP", "addr", c.Client.Addr)
		c.Reply.Rewind(0)
		return ErrHangUp
	default:
		x.refuse(c, nil, x.instance.table.errUnknown(c.Args))
	}
	return errAnswered
}

// prepare is all that an unusual call needs before its transaction. It returns the mode for that.
func (x *Executor) prepare(c *Call, state special) (engine.Mode, error) {
	command, mode := c.command, x.mode
	if state != 0 {
		if run, err := x.screen(c, state); !run {
			return 0, cmp.Or(err, errAnswered)
		}
	}
	if x.routes && (state == 0 || command.onShardChannels) {
		if err := c.fence(); err != nil {
			return 0, cmp.Or(x.decline(c, err), errAnswered)
		}
	}
	if command.Script {
		var retry *engine.Retry
		if mode, retry = x.modeForScript(); retry != nil {
			return 0, retry
		}
	}
	if state&tracks != 0 && x.instance.engine.Pressed() {
		c.evictBeforeReply()
	}
	if command.Script || command.needsTx && command.Flags&spec.DenyOOM != 0 && x.instance.engine.Pressed() {
		if err := c.admitGrowth(command.Flags, command.Script); err != nil {
			return 0, cmp.Or(x.decline(c, err), errAnswered)
		}
	}
	return mode, nil
}

// admit is all that an unusual call needs once its transaction has begun. It ends that if it returns an error.
func (x *Executor) admit(c *Call, state special) error {
	err := c.admission(state)
	if err != nil {
		c.Tx.Abandon()
		return cmp.Or(x.decline(c, err), errAnswered)
	}
	return nil
}

func (c *Call) admission(state special) error {
	flags, tx := c.command.Flags, c.Tx
	if c.executor.routes {
		if err := c.fence(); err != nil {
			return err
		}
	}
	if state&(untouching|writesPaused) != 0 {
		if err := c.restrain(state); err != nil {
			return err
		}
	}
	if err := c.lateRefusal(flags); err != nil {
		return err
	}
	if flags&mayWrite != 0 && tx.Journalled() {
		if err := admitWrite(tx, c.Keys, flags); err != nil {
			return err
		}
	}
	if flags&spec.DenyOOM != 0 && tx.Mode() != engine.Short {
		return tx.ReserveFor(c.Args, c.Keys)
	}
	return nil
}

// mayWrite is the flags of the commands that the journal must admit.
const mayWrite = spec.Write | spec.MayReplicate

// admitWrite is Tx.AdmitWrite for a command with some flags. One that only may write, as a script, is not refused.
func admitWrite(tx *engine.Tx, keys []engine.Key, flags spec.Flags) error {
	if err := tx.AdmitWrite(keys); err != nil && (flags&spec.Write != 0 || engine.IsRetry(err)) {
		return err
	}
	return nil
}
