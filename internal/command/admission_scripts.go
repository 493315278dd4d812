package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/script"
)

const (
	errNotFromScript  handler.Error = "ERR This Redis command is not allowed from script"
	errReadOnlyScript handler.Error = "ERR Write commands are not allowed from read-only scripts."
)

// admitProgram admits a script again, now that it is known what it declares.
func (c *Call) admitProgram(flags script.Flags) error {
	writes := flags&(script.NoWrites|script.Undeclared) == 0
	if c.Routed() {
		if writes && !c.Nested() {
			if err := c.redirect(c.reach(), spec.Write, c.executor.slots); err != nil {
				return err
			}
		}
		if flags&script.NoCluster != 0 {
			return errScriptNoCluster
		}
	}
	switch state, live := c.special(), !c.Tx.Replaying(); {
	case writes && c.command.Flags&spec.ReadOnly != 0:
		return handler.Error("ERR Can not execute a script with write flag using *_ro command.")
	case live && writes && writeRefusal(state) != nil:
		return writeRefusal(state)
	case live && state&stale != 0 && flags&script.AllowStale == 0:
		return errStale
	case writes && c.executor.full && flags&script.AllowOOM == 0:
		return engine.ErrFull
	}
	return nil
}

// admit returns the reason to refuse one of a script's commands, or nil. It is too late to wait for anything.
func (h *scriptHost) admit(command *row, args [][]byte) error {
	switch {
	case command == nil:
		return handler.Error("ERR Unknown Redis command called from script")
	case !command.AcceptsCount(len(args)):
		return handler.Error("ERR Wrong number of args calling Redis command from script")
	case command.Flags&spec.NoScript != 0:
		return errNotFromScript
	}
	if err := h.call.permitScripted(command, args); err != nil {
		return err
	}
	writes := command.Flags&mayWrite != 0
	if writes && h.readOnly {
		return errReadOnlyScript
	}
	if err := h.call.scriptedRoleRefusal(command); err != nil {
		return err
	}
	if h.call.Routed() {
		if err := h.route(command, args); err != nil {
			return err
		}
	}
	if !writes {
		return h.affordRead()
	}
	if command.Flags&spec.DenyOOM != 0 {
		if err := h.admitGrowth(); err != nil {
			return err
		}
	}
	if err := h.affordWrite(args); err != nil {
		return err
	}
	if command.Flags&spec.Write == 0 {
		return nil
	}
	if tx := h.call.Tx; tx.Journalled() && !tx.Dirty() {
		if err := tx.AdmitWrite(nil); err != nil && !engine.IsRetry(err) { // the script has waited for room
			return err
		}
	}
	if !h.wrote && h.busy != nil && !h.busy.state.CompareAndSwap(killable, unkillable) {
		return errKilled
	}
	h.wrote = true
	return nil
}

// scriptedRoleRefusal is roleRefusal for one of a script's commands.
func (c *Call) scriptedRoleRefusal(command *row) error {
	switch state := c.special(); {
	case state&concernsRole == 0 || c.Tx.Replaying():
	case state&stale != 0 && command.Flags&spec.Stale == 0:
		return handler.Error("ERR Can not execute the command on a stale replica")
	case command.Flags&spec.Write != 0 && !c.Tx.Dirty():
		err := writeRefusal(state)
		c.Tx.KeepExpired = c.Tx.KeepExpired && err != nil
		return err
	}
	return nil
}

// admitGrowth lets a script that has written go on, as far as the process can bear.
func (h *scriptHost) admitGrowth() error {
	if h.call.executor.full && !h.wrote && h.program.Flags&script.AllowOOM == 0 {
		return engine.ErrFull
	}
	return h.call.Tx.Reserve(h.call.Tx.PendingBytes())
}
