package importer

import (
	"context"
	"fmt"
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/sleep"
	"github.com/sorreldb/sorrel/internal/slot"
)

// Plan is what an import would bring.
type Plan struct {
	Primaries, Libraries int
	Groups               []Share
}

// Share is what one group would get.
type Share struct {
	Leader string
	Slots  int
	// Bytes is the size of the keys as they would be sent.
	Keys, Bytes int64
}

// DryRun reads a full copy of every primary as an import would, and changes nothing.
func DryRun(ctx context.Context, o Options) (plan Plan, err error) {
	err = with(ctx, o, func(ctx context.Context, im *importer) error {
		shards, libraries, err := im.prepare(ctx)
		if err != nil {
			return err
		}
		// Parts have no slot in common, so they can share these.
		keys, bytes := make([]int64, slot.Count), make([]int64, slot.Count)
		var reading sync.WaitGroup
		for _, s := range shards {
			p := &part{importer: im, shard: s, cancel: func() {}}
			p.stage.Store(Copying)
			im.parts = append(im.parts, p)
			reading.Go(func() {
				if err := p.measure(ctx, keys, bytes); err != nil {
					im.fail(fmt.Errorf("reading %s: %w", p.addr, err))
				}
			})
		}
		busy, done := context.WithCancel(context.WithoutCancel(ctx))
		go func() {
			reading.Wait()
			done()
		}()
		for sleep.For(busy, im.Poll) {
			im.Progress(im.statuses(ctx))
		}
		plan = Plan{Primaries: len(shards), Libraries: len(libraries)}
		for _, g := range im.target.groups {
			share := Share{Leader: *g.leader.Load(), Slots: g.slots.Len()}
			for n := range g.slots.All() {
				share.Keys, share.Bytes = share.Keys+keys[n], share.Bytes+bytes[n]
			}
			plan.Groups = append(plan.Groups, share)
		}
		return ctx.Err()
	})
	return plan, err
}

// measure adds up the part's keys by slot.
func (p *part) measure(ctx context.Context, keys, bytes []int64) error {
	up, _, _, err := openLink(ctx, p.source, p.addr, place{})
	if err != nil {
		return err
	}
	defer up.close()
	return p.readCopy(ctx, up, func(k *copiedKey) error {
		var frame engine.Frame
		if n := slot.Of(k.Key); p.slots.Has(n) {
			k.addTo(&frame)
			keys[n], bytes[n] = keys[n]+1, bytes[n]+int64(len(frame.Bytes()))
		}
		return p.target.checkRoom(&frame, k.Key)
	})
}
