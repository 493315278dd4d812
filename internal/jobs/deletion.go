package jobs

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

// Deletion sends UNLINK as a client would. So it is journalled, shown, paused and refused as any other write is.
type Deletion struct {
	DryRun  bool
	deleted atomic.Int64
}

// Deleted returns how many keys have gone so far.
func (d *Deletion) Deleted() int64 { return d.deleted.Load() }

func unlink(names ...[]byte) [][]byte { return append([][]byte{[]byte("unlink")}, names...) }

func (d *Deletion) request(key []byte) [][]byte { return unlink(key) }

func (d *Deletion) visit(ctx context.Context, w *walk, names [][]byte) error {
	if d.DryRun {
		return nil
	}
	// Selectors may allow two keys that no one of them allows together, and a cluster only those of one slot.
	if w.Engine.Slots() != nil || !w.Actor.MayRun(unlink(names...)) {
		for i := range names {
			if err := d.send(ctx, w, names[i:i+1]); err != nil {
				return err
			}
		}
		return nil
	}
	return d.send(ctx, w, names)
}

func (d *Deletion) send(ctx context.Context, w *walk, names [][]byte) error {
	const busyNap = 100 * time.Millisecond
	for ; ctx.Err() == nil; time.Sleep(busyNap) {
		var out resp.Writer
		position, err := w.Actor.Run(ctx, unlink(names...), &out)
		if err != nil {
			return err
		}
		w.await(position)
		if reply := resp.ReadTyped(out.Buf); reply.Kind != resp.KindError {
			d.deleted.Add(reply.N)
			return nil
		} else if slots := w.Engine.Slots(); slots != nil && !slots.Served.Has(slot.Of(names[0])) {
			return nil // it has moved since the walk saw it
		} else if !strings.HasPrefix(reply.Text, "BUSY ") && !strings.HasPrefix(reply.Text, "TRYAGAIN ") {
			return errors.New(reply.Text)
		}
	}
	return ctx.Err()
}

func (d *Deletion) write(w *resp.Writer) {
	w.Map(2)
	w.IntField("deleted", d.Deleted())
	w.IntField("dry-run", int64(oneIf(d.DryRun)))
}
