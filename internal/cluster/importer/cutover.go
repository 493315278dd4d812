package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/internal/sleep"
)

// refusal is a reason not to cut over that the user must hear before confirming again.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// cutOver has Sorrel serve, if it can prove twice that nothing is missing, and nobody has written in between.
func (im *importer) cutOver(ctx context.Context) (keys int64, err error) {
	before, release, err := im.prove(ctx)
	if release(); err != nil {
		return 0, err
	}
	im.notices.say("cut-over", "Sorrel has every primary's last offset. Checking that the writers have stopped.")
	sleep.For(ctx, quietPolls*im.Poll)
	after, release, err := im.prove(ctx)
	defer release()
	if err != nil {
		return 0, err
	}
	for i, a := range after {
		b, addr := before[i], im.parts[i].addr
		if a.by != b.by {
			return 0, fmt.Errorf("the link to %s has dropped", addr)
		}
		if written := a.changes - b.changes - min(a.removals-b.removals, max(a.lapsed-b.lapsed, 0)); written > 0 {
			return 0, refusal{fmt.Errorf("%s still takes writes: %d since you confirmed", addr, written)}
		}
		keys += a.keys
	}
	libraries, err := im.libraries(ctx, im.shards())
	if err == nil {
		err = im.target.loadLibraries(ctx, libraries)
	}
	if isHopeless(err) {
		return 0, refusal{err}
	} else if err != nil {
		return 0, err
	}
	im.stopParts()
	return keys, im.target.finish(ctx)
}

// prove returns each part's proof. Until release is called, Sorrel holds what was proved.
func (im *importer) prove(ctx context.Context) (proofs []proof, release func(), err error) {
	proofs, released, shards := make([]proof, len(im.parts)), make(chan struct{}), im.shards()
	err = together(im.parts, func(i int, p *part) error {
		answer := make(chan proof, 1)
		for {
			select {
			case p.inquiries <- inquiry{shards, answer, released}:
				proofs[i] = <-answer
				return proofs[i].err
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(im.Poll):
				if p.stage.Load() != Following {
					return fmt.Errorf("the link to %s has dropped", p.addr)
				}
			}
		}
	})
	return proofs, func() { close(released) }, err
}
