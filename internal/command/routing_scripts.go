package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/script"
	"github.com/sorreldb/sorrel/internal/slot"
)

const (
	errScriptNoCluster handler.Error = "ERR Can not run script on cluster, 'no-cluster' flag is set."
	errScriptNonLocal  handler.Error = "ERR Script attempted to access a non local key in a cluster node"
	errScriptHeld      handler.Error = "ERR Script attempted to access a slot that is being handed to another group"
	errScriptCrossSlot handler.Error = "ERR Script attempted to access keys that do not hash to the same slot"
	errScriptWhileDown handler.Error = "ERR Script attempted to access a key while the cluster is down"
	errScriptOnlyReads handler.Error = "ERR Script attempted to execute a write command while the cluster is down and readonly"
)

// route refuses one of a script's commands. It is too late to redirect the client, or to wait.
func (h *scriptHost) route(command *row, args [][]byte) error {
	c, x := h.call, h.call.executor
	var r reach
	if run := command.keyRun; run != nil && run.Last == 0 && run.Index < len(args) {
		r.add(slot.Of(args[run.Index]))
	} else {
		x.uses = command.AppendKeyUses(x.uses[:0], args)
		for _, use := range x.uses {
			if use.Flags&spec.NotKey == 0 {
				r.add(slot.Of(args[use.Index]))
			}
		}
	}
	r.beyondChannels = r.some
	if r.include(command, args, nil); !r.some {
		return nil
	}
	switch err := c.redirect(r, command.Flags, x.slots); {
	case err == nil:
	case errors.Is(err, errCrossSlot):
		return handler.Errorf("ERR Command '%s' in script attempted to access keys that don't hash to the same slot", command.Name)
	case errors.Is(err, errClusterDown):
		return errScriptWhileDown
	case errors.Is(err, errOnlyReads):
		return errScriptOnlyReads
	default:
		return errScriptNonLocal
	}
	if !x.slots.Open.Has(r.slot) {
		return engine.ErrHeld
	}
	if h.program.Flags&(script.Undeclared|script.AllowCrossSlotKeys) != 0 {
		return nil
	}
	switch {
	case h.reach.some:
	case c.Nested(): // it shares the slot of its transaction
		h.reach = c.Client.transaction.reach
	default:
		h.reach = c.reach()
	}
	if h.reach.add(r.slot); h.reach.slot != r.slot {
		return errScriptCrossSlot
	}
	return nil
}
