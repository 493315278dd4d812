package command

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

// deletion sends UNLINK as a client would. So it is journalled, shown, paused and refused as any other write is.
type deletion struct {
	dryRun  bool
	unlink  []byte // as rename-command has it
	deleted atomic.Int64
}

func startDeletion(c *Call) error {
	d := &deletion{dryRun: len(c.Args) == 4 && handler.Is(c.Args[3], "dryrun")}
	if len(c.Args) > 3 && !d.dryRun {
		return handler.ErrSyntax
	}
	in := c.Instance()
	if d.unlink = []byte(in.table.all[in.declared.find(d.request(nil)).id].word); len(d.unlink) == 0 {
		return handler.Error("ERR deleting by pattern needs UNLINK, which rename-command has removed")
	}
	return c.startJob(c.Args[2], d)
}

func (d *deletion) request(key []byte) [][]byte { return [][]byte{[]byte("unlink"), key} }

func (d *deletion) visit(ctx context.Context, w *walk, names [][]byte) error {
	if d.dryRun {
		return nil
	}
	// Selectors may allow two keys that no one of them allows together, and a cluster only those of one slot.
	if w.instance.cluster != nil || !w.client.mayRun(w.guard, append([][]byte{d.unlink}, names...)) {
		for i := range names {
			if err := d.send(ctx, w, names[i:i+1]); err != nil {
				return err
			}
		}
		return nil
	}
	return d.send(ctx, w, names)
}

func (d *deletion) send(ctx context.Context, w *walk, names [][]byte) error {
	const busyNap = 100 * time.Millisecond
	for ; ctx.Err() == nil; time.Sleep(busyNap) {
		out := resp.Writer{Typed: true}
		if err := w.instance.RunArgsOffLoop(ctx, w.client, &out, append([][]byte{d.unlink}, names...), &engine.Retry{}); err != nil {
			return err
		}
		w.await(w.client.Awaits)
		if reply := resp.ReadTyped(out.Buf); reply.Kind != resp.KindError {
			d.deleted.Add(reply.N)
			return nil
		} else if slots := w.instance.engine.Slots(); slots != nil && !slots.Served.Has(slot.Of(names[0])) {
			return nil // it has moved since the walk saw it
		} else if !strings.HasPrefix(reply.Text, "BUSY ") && !strings.HasPrefix(reply.Text, "TRYAGAIN ") {
			return handler.Error(reply.Text)
		}
	}
	return ctx.Err()
}

func (d *deletion) reply(c *Call) {
	c.Reply.Map(2)
	c.replyIntField("deleted", d.deleted.Load())
	c.replyIntField("dry-run", int64(oneIf(d.dryRun)))
}

func (d *deletion) log(w *walk) {
	status, reason := w.seen().status()
	pattern := string(w.pattern)
	if w.instance.config.Current().HideUserDataFromLog {
		pattern = redacted
	}
	w.instance.logger.Info("Deleted keys by pattern", "job", w.id, "user", w.user, "addr", w.client.Addr, "db", w.db,
		"pattern", pattern, "deleted", d.deleted.Load(), "status", status, "error", reason)
}
