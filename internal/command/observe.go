package command

import (
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/monitor"
	"github.com/sorreldb/sorrel/internal/resp"
)

// observe follows the handler of a call that is made in a special state, while its keys are still held.
// caller is the script or transaction that has made it, if one has.
func (c *Call) observe(state special, caller *Call) {
	if state&tracks != 0 && c.isTracked() {
		c.trackKeys()
	}
	if state&weighingKeys != 0 {
		c.weigh(caller)
	}
	if state&monitored == 0 {
		return
	}
	source := ""
	if caller != nil && caller.command.Script {
		// A script is shown before its commands.
		if source = "lua"; !caller.shown {
			caller.shown = true
			caller.showToMonitors("")
		}
		c.shown = c.shown || !c.executor.script.mayShow(c.Args)
	}
	if !c.shown {
		c.showToMonitors(source)
	}
	c.shown = false
}

// isTracked reports whether the client may cache the reply to the call.
func (c *Call) isTracked() bool {
	o, chosen := c.Client.tracker.Options(), c.Client.special&cachingChosen != 0
	// A script's keys are tracked as its commands read them.
	if o == nil || o.Broadcast || c.command.Flags&spec.ReadOnly == 0 || c.command.Script {
		return false
	}
	return (!o.OptIn || chosen) && (!o.OptOut || !chosen)
}

// trackKeys has the call's keys remembered, in their place among the transaction's changes.
func (c *Call) trackKeys() {
	for i := range c.Keys {
		c.Tx.Note(c.Keys[i].Name, c.Client.tracker)
	}
}

// hotMark is where the command that an executor will weigh next began.
type hotMark struct {
	session int
	uptime  time.Duration
	reply   resp.Mark
}

func (c *Call) markForWeighing() {
	if s := c.Instance().hot.Latest(); s != nil {
		c.executor.hotMark = hotMark{s.Number, c.Instance().Uptime(), c.Reply.Mark()}
	}
}

// weigh counts the call for HOTKEYS. A script counts whole, against the keys that it declares.
func (c *Call) weigh(caller *Call) {
	mark, s := &c.executor.hotMark, c.Instance().hot.Latest()
	if s == nil || s.Number != mark.session || caller != nil && caller.command.Script {
		return
	}
	if len(c.Keys) > 0 {
		bytes := requestBytes(c.Args) + max(int(c.Reply.Mark()-mark.reply), 0)
		if loan := c.Reply.Loan; loan != nil && loan.At > mark.reply {
			bytes += len(loan.Bytes)
		}
		s.Count(c.executor.index, c.Keys, c.Instance().Uptime()-mark.uptime, int64(bytes))
	}
	if caller != nil {
		c.markForWeighing() // for the transaction's next command
	}
}

// requestBytes returns the size of a request as an array of bulk strings.
func requestBytes(args [][]byte) int {
	header := func(n int) (size int) {
		for size = len("$0\r\n"); n >= 10; n /= 10 {
			size++
		}
		return size
	}
	size := header(len(args))
	for _, arg := range args {
		size += header(len(arg)) + len(arg) + len("\r\n")
	}
	return size
}

// showToMonitors reports the call once its transaction has ended. source is "" unless a script has made the call.
func (c *Call) showToMonitors(source string) {
	if c.command.Flags&spec.Admin != 0 {
		return
	}
	if source == "" {
		if source = c.Client.Addr; c.Client.Unix {
			source = "unix:" + strings.NewReplacer("\r", " ", "\n", " ").Replace(strings.TrimSuffix(source, ":0"))
		}
	}
	line := monitor.NewLine(c.Instance().engine.Now(), c.Client.DB, source, withoutSecrets(c.command, c.Args))
	if c.Tx != nil {
		c.Tx.Note(nil, line)
		return
	}
	r := &c.executor.reporter
	r.setOut(c.Client.Awaits)
	c.Instance().monitors.Send(&r.trip, line)
	c.Charge(r.comeBack())
}
