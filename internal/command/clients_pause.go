package command

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/script"
)

const errPauseMode handler.Error = "ERR CLIENT PAUSE mode must be WRITE or ALL"

// pause is the state of CLIENT PAUSE. A command that must wait does so off the loop, and is then screened again.
type pause struct {
	// retry is what such a command gets, and is known by.
	retry   engine.Retry
	waiting atomic.Int64

	mu    sync.Mutex
	until time.Time
	timer *time.Timer // nil if there has been no CLIENT PAUSE
	// holds counts the pauses of writes that the server has made itself, which no client can end.
	holds int
	// lasting is nil between pauses.
	lasting context.Context
	finish  context.CancelFunc
}

func clientPause(c *Call) error {
	state := writesPaused | allPaused
	switch {
	case len(c.Args) > 4:
		return c.ErrSubcommandUse()
	case len(c.Args) == 3 || handler.Is(c.Args[3], "all"):
	case handler.Is(c.Args[3], "write"):
		state = writesPaused
	default:
		return errPauseMode
	}
	length, err := c.TimeoutMillis(2)
	if err != nil {
		return err
	}
	// The writes that have begun must be over before the reply.
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	c.Instance().startPause(state, length)
	c.Reply.OK()
	return nil
}

func clientUnpause(c *Call) error {
	c.Instance().endPause(true)
	c.Reply.OK()
	return nil
}

// startPause can only make a pause that is under way stricter and longer.
func (in *Instance) startPause(state special, length time.Duration) {
	p := &in.pause
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		length = max(length, time.Until(p.until))
	}
	p.until = time.Now().Add(length)
	p.timer = time.AfterFunc(length, func() { in.endPause(false) })
	in.enterPause(state)
}

// enterPause needs pause.mu.
func (in *Instance) enterPause(state special) {
	if p := &in.pause; p.lasting == nil {
		p.lasting, p.finish = context.WithCancel(context.Background())
	}
	in.engine.Freeze(true)
	in.setSpecial(state, true)
}

func (in *Instance) holdWrites(on bool) {
	p := &in.pause
	p.mu.Lock()
	if on {
		p.holds++
		in.enterPause(writesPaused)
	} else {
		p.holds--
	}
	p.mu.Unlock()
	in.endPause(false)
}

func (in *Instance) endPause(early bool) {
	p := &in.pause
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lasting == nil || !early && time.Now().Before(p.until) {
		return
	}
	if p.until = (time.Time{}); p.timer != nil {
		p.timer.Stop()
	}
	if in.setSpecial(allPaused, false); p.holds == 0 {
		in.engine.Freeze(false)
		in.setSpecial(writesPaused, false)
	}
	p.finish()
	if p.lasting = nil; p.holds > 0 {
		in.enterPause(writesPaused)
	}
}

// mayWrite reports whether CLIENT PAUSE WRITE holds a call back. A stored script's flags can be read only by a call
// that runs alone, as one with a script will, so until then it passes.
func (c *Call) mayWrite(alone bool) bool {
	t := c.executing()
	if t == nil {
		return c.Instance().mayWrite(c.command, c.Args, alone)
	}
	for q := t.next; q != nil; q = q.next {
		if c.Instance().mayWrite(q.command, q.args, alone) {
			return true
		}
	}
	return false
}

func (in *Instance) mayWrite(command *row, args [][]byte, alone bool) bool {
	writes := func(p *script.Program) bool { return p == nil || p.Flags&script.NoWrites == 0 }
	switch command.Name {
	case "eval":
		return !script.DeclaresNoWrites(args[1])
	case "evalsha":
		return alone && writes(in.lua.Scripts.Find(args[1]))
	case "fcall":
		return alone && writes(in.lua.Functions.Find(args[1]))
	}
	return command.Flags&mayWrite != 0
}

// await returns once the pause is over, or false if the client has gone away or ctx has ended.
func (p *pause) await(ctx context.Context, c *Client) bool {
	p.mu.Lock()
	lasting := p.lasting
	p.mu.Unlock()
	if lasting == nil {
		return true
	}
	wait, giveUp := context.WithCancel(lasting)
	defer giveUp()
	defer context.AfterFunc(ctx, giveUp)()
	c.postponed.Store(&giveUp)
	p.waiting.Add(1)
	if !c.gone.Load() {
		<-wait.Done()
	}
	p.waiting.Add(-1)
	c.postponed.Store(nil)
	return lasting.Err() != nil
}
