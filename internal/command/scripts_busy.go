package command

import (
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/script"
)

const (
	errKilled script.Stop = "Script killed by user with SCRIPT KILL..."
	errCutOff script.Stop = "Script stopped, and its changes dropped, because the server is shutting down."

	errScriptBusy   handler.Error = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."
	errFunctionBusy handler.Error = "BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE."
	errNotBusy      handler.Error = "NOTBUSY No scripts in execution right now."
	errUnkillable   handler.Error = "UNKILLABLE Sorry the script already executed write commands against the dataset. " +
		"You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command."
)

// The states of a busyScript. A first write and a kill race for the change from killable.
const (
	killable int32 = iota
	unkillable
	killed
)

// busyScript is what other clients know of a script that has passed busy-reply-threshold.
type busyScript struct {
	name       string
	isFunction bool
	request    []string // of a function
	began      time.Duration
	state      atomic.Int32
	cutOff     bool // only for the script's own goroutine
}

func (in *Instance) beginBusy(h *scriptHost) *busyScript {
	b := &busyScript{name: h.program.Name, isFunction: h.program.IsFunction(), began: h.began}
	if b.isFunction {
		b.request = argStrings(h.call.Args)
	}
	if h.wrote {
		b.state.Store(unkillable)
	}
	in.logger.Warn("A script is taking long, so other clients get -BUSY", "script", b.name, "addr", h.call.Client.Addr)
	in.busyScript.Store(b)
	in.setSpecial(scriptBusy, true)
	in.engine.SetStuck(true)
	return b
}

func (in *Instance) endBusy(b *busyScript, tx *engine.Tx) {
	in.engine.SetStuck(false)
	if b.cutOff && tx.Dirty() {
		// Memory now has half a script. No one may see it, and nothing more may reach the disk.
		tx.Forsake()
		return
	}
	in.setSpecial(scriptBusy, false)
	in.busyScript.Store(nil)
}

// CutOffScripts stops any script that runs long, now or later, for a server that is shutting down.
func (in *Instance) CutOffScripts() { in.scriptsCutOff.Store(true) }

func (b *busyScript) refusal() error {
	if b.isFunction {
		return errFunctionBusy
	}
	return errScriptBusy
}

// busyRefusal returns -BUSY for a command that may not run beside a script, or would have to wait for it.
func (c *Call) busyRefusal() error {
	if b := c.Instance().busyScript.Load(); b != nil && (c.command.Flags&spec.AllowBusy == 0 || c.command.needsTx) {
		return b.refusal()
	}
	return nil
}

// awaitBusyScript returns the script that has passed the threshold, or nil if none is running. While one is running
// that has not, it returns a Retry.
func (c *Call) awaitBusyScript() (*busyScript, error) {
	if b := c.Instance().busyScript.Load(); b != nil || c.Nested() {
		return b, nil
	}
	tx, retry := c.executor.worker.Begin(engine.Short, c.Client.DB, nil)
	if retry != nil {
		return nil, retry
	}
	tx.Commit(nil)
	return nil, nil
}

// killer returns the handler of FUNCTION KILL, or of SCRIPT KILL.
func killer(ofFunction bool) func(*Call) error {
	return func(c *Call) error {
		b, err := c.awaitBusyScript()
		switch {
		case err != nil:
			return err
		case b == nil:
			return errNotBusy
		case b.state.Load() == unkillable:
			return errUnkillable
		case b.isFunction != ofFunction:
			return b.refusal()
		case !b.state.CompareAndSwap(killable, killed) && b.state.Load() != killed:
			return errUnkillable
		}
		c.Reply.OK()
		return nil
	}
}
