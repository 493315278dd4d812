package importer

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
)

const (
	// batchBytes is about how much a part gathers while its last batches are on their way.
	batchBytes = 512 << 10
	// roundGrace is how long a part that is stopped waits for those. One that lands later sets its successor back.
	roundGrace = 2 * time.Second
)

// place is an offset in a primary's stream. Its text is the mark of slots that have come so far.
type place struct {
	id     string
	offset int64
}

func (p place) String() string { return p.id + "@" + strconv.FormatInt(p.offset, 10) }

// placeOf reports false for the mark of slots that have no whole copy.
func placeOf(mark string) (place, bool) {
	id, digits, _ := strings.Cut(mark, "@")
	offset, err := strconv.ParseInt(digits, 10, 64)
	return place{id, offset}, err == nil
}

// lane is the slots of a part that one group owns.
type lane struct {
	group *group
	slots slot.Set
	text  string // of slots
	// mark is the slots', once all that has been sent has arrived.
	mark string
	// ahead is the offset that the lane had when the stream was resumed, which may be past that of others.
	ahead int64
	frame engine.Frame
}

// outbox sorts a part's commands by group, and sends them in rounds.
type outbox struct {
	target *target
	lanes  []*lane
	// laneOf is nil for a slot that is not the part's.
	laneOf [slot.Count]*lane
	// sending gives the outcome of the round that is on its way, if there is one.
	sending chan error
}

func openOutbox(ctx context.Context, t *target, slots slot.Set) (*outbox, error) {
	o := &outbox{target: t}
	for _, g := range t.groups {
		if shared := g.slots.Intersect(slots); !shared.Empty() {
			o.addLane(g, shared)
		}
	}
	return o, together(o.lanes, func(_ int, l *lane) error {
		reply, err := t.call(ctx, l.group, "SORREL", "IMPORT", "MARK", t.run, l.text)
		l.mark = reply.Text
		return err
	})
}

func (o *outbox) addLane(g *group, slots slot.Set) {
	l := &lane{group: g, slots: slots, text: slots.String()}
	for n := range slots.All() {
		o.laneOf[n] = l
	}
	o.lanes = append(o.lanes, l)
}

// drop adds the removal of every key that the lane has in some slots.
func (l *lane) drop(slots slot.Set) {
	ranges := slots.Intersect(l.slots).Ranges()
	if len(ranges) > 0 {
		l.frame.Command(0, "TRIMSLOTS").Word("RANGES").Int(int64(len(ranges)))
	}
	for _, r := range ranges {
		l.frame.Int(int64(r.First)).Int(int64(r.Last))
	}
}

// checkRoom follows an addition to a batch that concerns a key.
func (t *target) checkRoom(batch *engine.Frame, key []byte) error {
	if size := len(batch.Bytes()); size > t.maxBatchBytes {
		return hopelessf("key %.200q needs a request of %d bytes: raise proto-max-bulk-len and client-query-buffer-limit on Sorrel", key, size)
	}
	return nil
}

func (o *outbox) full() bool {
	size := 0
	for _, l := range o.lanes {
		size += len(l.frame.Bytes())
	}
	return size >= batchBytes
}

// send starts a round, when the last is over, that gives each lane a new mark. arrived may be nil.
func (o *outbox) send(ctx context.Context, markOf func(*lane) string, arrived func()) error {
	if err := o.wait(); err != nil {
		return err
	}
	type batch struct {
		lane
		next string
	}
	batches, outcome := make([]batch, len(o.lanes)), make(chan error, 1)
	for i, l := range o.lanes {
		batches[i] = batch{*l, markOf(l)}
		l.mark, l.frame = batches[i].next, engine.Frame{}
	}
	o.sending = outcome
	go func() {
		ctx, done := outlast(ctx, roundGrace)
		defer done()
		err := together(batches, func(_ int, b batch) error {
			_, err := o.target.call(ctx, b.group, "SORREL", "IMPORTBATCH", o.target.run, b.text, b.mark, b.next, string(b.frame.Bytes()))
			return err
		})
		if err != nil {
			err = fmt.Errorf("writing to Sorrel: %w", err)
		} else if arrived != nil {
			arrived()
		}
		outcome <- err
	}()
	return nil
}

// wait returns when all that has been sent is committed.
func (o *outbox) wait() (err error) {
	if o.sending != nil {
		err, o.sending = <-o.sending, nil
	}
	return err
}

// spoiled is an error after which the stream must not be resumed, since it would only come to the same end.
type spoiled struct{ error }

func (s spoiled) Unwrap() error { return s.error }

// forgetIfSpoiled takes the marks away, so that the part is copied again. If that fails, the next link tries again.
func (o *outbox) forgetIfSpoiled(ctx context.Context, err error) {
	if _, is := errors.AsType[spoiled](err); !is {
		return
	}
	for _, l := range o.lanes {
		l.frame = engine.Frame{}
	}
	if o.send(ctx, func(*lane) string { return "" }, nil) == nil {
		_ = o.wait()
	}
}
