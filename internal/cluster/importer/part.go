package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/sleep"
)

// A part that fails is tried again after a pause, which doubles from the first of these up to the second.
const (
	firstRetry = 50 * time.Millisecond
	lastRetry  = time.Second
	// A full copy is costly for the primary, so the pause after one that did not last goes on doubling up to this.
	lastCopyRetry = time.Minute
)

// Stage is what a part is doing.
type Stage string

// The stages.
const (
	Connecting Stage = "connecting"
	Copying    Stage = "copying"
	Following  Stage = "following"
)

// part keeps the slots of one primary in step, over one link after another.
type part struct {
	*importer
	shard
	cancel context.CancelFunc
	done   sync.WaitGroup
	// inquiries are taken while it follows.
	inquiries chan inquiry

	stage atomic.Value
	// keys is how many the last full copy has brought, and total how many it said it had.
	keys, total atomic.Int64
	// committed is the offset that Sorrel has.
	committed atomic.Int64
}

func (im *importer) startPart(ctx context.Context, s shard) *part {
	p := &part{importer: im, shard: s, inquiries: make(chan inquiry)}
	ctx, p.cancel = context.WithCancel(ctx)
	p.stage.Store(Connecting)
	p.done.Go(func() { p.run(ctx) })
	return p
}

func (p *part) stop() {
	p.cancel()
	p.done.Wait()
}

func (p *part) run(ctx context.Context) {
	for wait := firstRetry; ; wait *= 2 {
		began := time.Now()
		copied, err := p.connect(ctx)
		if ctx.Err() != nil {
			return
		} else if isHopeless(err) {
			p.fail(fmt.Errorf("following %s: %w", p.addr, err))
			return
		}
		p.notices.once(p.addr, "The link to %s is down, and will be tried again: %v", p.addr, err)
		if p.stage.Swap(Connecting) == Following && (!copied || time.Since(began) > lastCopyRetry) {
			wait = firstRetry
		} else if wait = min(wait, lastCopyRetry); !copied {
			wait = min(wait, lastRetry)
		}
		if !sleep.For(ctx, wait) {
			return
		}
	}
}

// connect follows the primary for as long as one link lasts, and reports whether that began with a full copy.
func (p *part) connect(ctx context.Context) (copied bool, err error) {
	out, err := openOutbox(ctx, p.target, p.slots)
	if err != nil {
		return false, err
	}
	up, from, full, err := p.resume(ctx, out.lanes)
	if err != nil {
		return false, err
	}
	defer up.close()
	if full {
		p.notices.say(p.addr, "Copying %d slots from %s.", p.slots.Len(), p.addr)
		err = p.copy(ctx, up, out, from)
	} else {
		p.notices.say(p.addr, "Resumed the stream of %s at offset %d.", p.addr, from.offset)
	}
	if err == nil {
		err = p.follow(ctx, up, newStream(p.writes, out, from))
	}
	out.forgetIfSpoiled(ctx, err)
	if last := out.wait(); isHopeless(last) {
		err = last
	}
	return full, err
}

// link is a connection to a primary, as its replica.
type link struct {
	*replica.Upstream
	close func()
}

// openLink asks for the stream from a place, or with none for a full copy. It returns where the stream starts.
func openLink(ctx context.Context, source *nodes, addr string, from place) (up link, _ place, full bool, err error) {
	conn, err := source.dial(ctx, addr)
	if err != nil {
		return up, from, false, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	up = link{replica.NewUpstream(conn, func() time.Duration { return silenceLimit }), func() {
		stop()
		conn.Close()
	}}
	var answer replica.Answer
	if err = up.Introduce("", 0); err == nil {
		answer, err = up.Sync(from.id, from.offset)
	}
	if err != nil {
		up.close()
	} else if from.id = cmp.Or(answer.ID, from.id); answer.Full {
		from.offset = answer.Offset
	}
	return up, from, answer.Full, err
}

// resume opens a link from the lane that is furthest behind. After a failover, another lane may have writes that the
// new primary never got. So the primary must first agree to go on from those too, or else it sends a full copy.
func (p *part) resume(ctx context.Context, lanes []*lane) (up link, from place, full bool, err error) {
	var places []place
	for _, l := range lanes {
		at, ok := placeOf(l.mark)
		if !ok {
			return openLink(ctx, p.source, p.addr, place{})
		}
		l.ahead, places = at.offset, append(places, at)
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(b.offset, a.offset) })
	places = slices.Compact(places)
	for i, at := range places {
		last, id := i == len(places)-1, from.id
		if !last && slices.ContainsFunc(places[:i], func(later place) bool { return later.id == at.id }) {
			continue
		}
		if up, from, full, err = openLink(ctx, p.source, p.addr, at); err != nil || full {
			break
		}
		if id != "" && id != from.id {
			err = errors.New("it has changed roles during the handshake")
		}
		if err != nil || !last {
			up.close()
		}
		if err != nil {
			break
		}
	}
	return up, from, full, err
}
