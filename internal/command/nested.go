package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// maxNesting is a script's command, in a script, in a transaction.
const maxNesting = 2

// nestedCall is room for a command that runs within another's transaction.
type nestedCall struct {
	Call
	keys []engine.Key
}

// Nested reports whether the command runs within a transaction or a script. It then has a Tx even if it has no keys.
func (c *Call) Nested() bool { return c.depth > 0 }

// runNested runs another command within the call's transaction, in the client's present database. The caller has
// checked its arity, and the transaction must hold its keys. If the handler fails, its reply is taken back and its
// error returned; only a *engine.Retry leaves no trace.
func (c *Call) runNested(command *row, args [][]byte, keys []engine.Key, reply *resp.Writer) error {
	x, tx := c.executor, c.Tx
	inner := &x.nested[c.depth].Call
	inner.Args, inner.Keys, inner.Reply, inner.Client, inner.Tx = args, keys, reply, c.Client, tx
	inner.command, inner.offLoop, inner.depth = command, c.offLoop, c.depth+1
	tx.Select(c.Client.DB)
	start := reply.Mark()
	err := inner.refuseOverflow(command.Run(&inner.Call))
	if err != nil && !errors.Is(err, ErrHangUp) {
		reply.Rewind(start)
		if engine.IsRetry(err) {
			tx.AbandonCommand()
			return err
		}
		x.meter.countFailure(command)
	}
	if state := c.special(); state != 0 && c.command != nil { // a replay has no command of its own
		inner.observe(state, c)
	}
	tx.EndCommand(args)
	c.Client.commands++
	return err
}

// runAnywhere is runNested for a call that runs alone, so that the command may be on any keys.
func (c *Call) runAnywhere(command *row, args [][]byte, reply *resp.Writer) error {
	x := c.executor
	reply.Budget = x
	keys := c.nestedKeys(command, args)
	if len(keys) > 1 && command.Flags&spec.Write != 0 {
		for i := range keys {
			c.Tx.DependOn(&keys[i])
		}
		c.mayCopy(command, keys)
	}
	x.meter.countInner(command)
	return c.runNested(command, args, keys, reply)
}

// nestedKeys finds the keys of a command for runNested. They are valid until the next call.
func (c *Call) nestedKeys(command *row, args [][]byte) []engine.Key {
	x := c.executor
	n := &x.nested[c.depth]
	if run := command.keyRun; run != nil && run.Last == 0 && cap(n.keys) > 0 && run.Index < len(args) {
		n.keys = n.keys[:1]
		n.keys[0].Name, n.keys[0].Hash = args[run.Index], x.instance.engine.Hash(args[run.Index])
		n.keys[0].Write = run.Flags&spec.RO == 0
	} else if n.keys = n.keys[:0]; command.needsTx {
		x.uses = command.AppendKeyUses(x.uses[:0], args)
		for _, use := range x.uses {
			name := args[use.Index]
			n.keys = append(n.keys, engine.Key{Name: name, Hash: x.instance.engine.Hash(name), Write: command.writes(use)})
		}
	}
	return n.keys
}
