package server

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// pendingScript is a suspended connection whose held input starts with a script. A turn cannot run one, because it
// may take so long that other turns must be taken meanwhile.
type pendingScript struct {
	conn *conn
	size int // of that request
}

// runScripts runs the pending scripts, and what follows them. No batch may be open, and nothing may refer to the
// driver's buffers. takeTurn takes a whole turn without sleeping.
func (t *turn) runScripts(takeTurn func()) {
	if len(t.scripts) == 0 {
		return
	}
	x := t.executor
	breathe := func() {
		x.EndTurn()
		t.executor = t.server.instance.Borrow()
		takeTurn()
		t.sendScriptsOff()
		t.server.instance.Return(t.executor)
		t.executor = x
	}
	for t.nextScript < len(t.scripts) {
		t.nextScript++
		t.runScript(t.scripts[t.nextScript-1], breathe)
	}
	t.sendScriptsOff()
}

// sendScriptsOff gives each pending script a goroutine, where it can wait for one that runs long.
func (t *turn) sendScriptsOff() {
	for _, p := range t.scripts[t.nextScript:] {
		t.sendOff(p.conn, p.size, &engine.Retry{Mode: engine.Alone})
	}
	clear(t.scripts)
	t.scripts, t.nextScript = t.scripts[:0], 0
}

func (t *turn) runScript(p pendingScript, breathe func()) {
	c, b := p.conn, t.server.buffers.get()
	defer t.server.buffers.put(b)
	reply, allowance := &t.scriptReply, &t.scriptAllowance
	*reply, *allowance = resp.Writer{Buf: b.bytes}, command.Allowance{ReplyBytes: replyChunkBytes, Work: turnWork}
	done, next, err := t.executor.RunBetweenTurns(c.client, reply, c.held.bytes, allowance, breathe)
	retry, again := errors.AsType[*engine.Retry](err)
	switch {
	case done == 0 && again:
		t.sendOff(c, p.size, retry)
	case done == 0 && err == nil: // the request is inline
		t.sendOff(c, p.size, &engine.Retry{Mode: engine.Alone})
	default:
		if len(reply.Buf) >= newBufferBytes {
			b.bytes = nil // the connection takes it over
		}
		if t.touch(c); again {
			// Parsing it again would not do: it may be a transaction that is half done.
			t.takeBack(c, done, reply.Buf, nil)
			t.runOffLoop(c, c.held.bytes, next, retry)
		} else {
			t.takeBack(c, done+next, reply.Buf, err)
		}
	}
	reply.Buf = nil
}
