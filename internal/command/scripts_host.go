package command

import (
	"errors"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script"
)

// scriptHost is the server as the script that an executor is running sees it.
type scriptHost struct {
	call    *Call // nil if there is no script
	program *script.Program

	readOnly, wrote, failed bool
	inCommand               bool
	polledWork              int
	scriptBudget
	// clock is what TIME gives. It is read when first needed, which is no later than the first Poll.
	clock time.Time
	began time.Duration // by Instance.Uptime
	reach reach         // in a cluster, of its keys and its commands so far
	busy  *busyScript   // nil until the script has taken too long
}

// runScript runs a script or a function in the call's transaction.
func (c *Call) runScript(program *script.Program, keys, args [][]byte) error {
	if err := c.admitProgram(program.Flags); err != nil {
		return err
	}
	readOnly := c.command.Flags&spec.ReadOnly != 0 || program.Flags&script.NoWrites != 0
	h := &c.executor.script
	*h = scriptHost{call: c, program: program, readOnly: readOnly, began: c.executor.meter.since}
	db, offLoop := c.Client.DB, c.offLoop
	c.offLoop = true // its commands have nowhere else to go
	start := c.Reply.Mark()
	if program.Run(h, keys, args, c.Reply); h.inCommand {
		// The interpreter has recovered from a handler's panic, which may have left locks held and data half changed.
		panic("command: in a script: " + string(c.Reply.Buf[start:]))
	}
	c.Client.DB, c.offLoop = db, offLoop
	if h.failed {
		c.executor.meter.countFailure(c.command)
	}
	if h.busy != nil {
		c.Instance().endBusy(h.busy, c.Tx)
	}
	h.call, h.program, h.busy = nil, nil, nil
	return nil
}

// Call runs one of the script's commands.
func (h *scriptHost) Call(args [][]byte, reply *resp.Writer) error {
	c := h.call
	command, hadActed := c.Instance().table.find(args), h.writtenBytes > 0
	err := h.admit(command, args)
	if err == nil {
		h.inCommand = true
		err = c.runAnywhere(command, args, reply)
		if h.inCommand = false; err != nil && c.Client.transaction != nil && errors.Is(err, engine.ErrFull) {
			c.Client.transaction.starved = true
		}
	} else if command != nil {
		c.executor.meter.countRejection(command)
	}
	if err != nil {
		// Clients repeat what gets TRYAGAIN, and would so repeat what the script or its transaction has done already.
		if (hadActed || c.Nested()) && errors.Is(err, engine.ErrHeld) {
			err = errScriptHeld
		}
		return h.commandFailed(err)
	}
	// The interpreter cannot tell how long a command takes.
	if work := c.Tx.Announced(); work-h.polledWork > engine.ShortBytes {
		h.polledWork = work
		return h.Poll()
	}
	return nil
}

func (h *scriptHost) commandFailed(err error) error {
	if _, stops := errors.AsType[script.Stop](err); !stops {
		h.call.Instance().errors.Add(err.Error())
	}
	return err
}

// Permits reports whether the client may run a command.
func (h *scriptHost) Permits(args [][]byte) (bool, error) {
	command := h.call.Instance().table.find(args)
	switch {
	case command == nil:
		return false, handler.Error("ERR Invalid command passed to redis.acl_check_cmd()")
	case !command.AcceptsCount(len(args)):
		return false, handler.Error("ERR Wrong number of args for redis.acl_check_cmd()")
	}
	return h.call.Client.mayRun(command, args), nil
}

// Poll keeps the server alive during a long script.
func (h *scriptHost) Poll() error {
	c, in := h.call, h.call.Instance()
	h.now()
	if limit := c.Config().BusyReplyThreshold; h.busy == nil && limit > 0 && (in.Uptime()-h.began).Milliseconds() >= limit {
		h.busy = in.beginBusy(h)
	}
	c.Breathe()
	if in.scriptsCutOff.Load() {
		if h.busy == nil {
			h.busy = in.beginBusy(h)
		}
		h.busy.cutOff = true
		return errCutOff
	}
	if h.busy != nil && h.busy.state.Load() == killed {
		return errKilled
	}
	return nil
}

// Failed counts an error in the script's reply.
func (h *scriptHost) Failed(text string, fromCall bool) {
	if h.failed = true; !fromCall {
		h.call.Instance().errors.Add(text)
	}
}

func (h *scriptHost) now() time.Time {
	if h.clock.IsZero() {
		h.clock = h.call.Instance().engine.Now()
	}
	return h.clock
}

// preciseNow returns the time to the microsecond. It stands still during a script.
func (c *Call) preciseNow() time.Time {
	if h := &c.executor.script; h.call != nil {
		return h.now()
	}
	return c.Instance().engine.Now()
}
