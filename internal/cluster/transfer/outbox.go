package transfer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/bell"
)

// origin is who has caused some of the commands.
type origin uint8

const (
	walk origin = iota
	writers
	origins
)

const (
	// windowBytes is how much of each origin's may be uncommitted before it waits.
	windowBytes = 1 << 20
	// shortTailBytes is the writers' window once the walk is over, and so about what is drained under the hold.
	shortTailBytes = 256 << 10
	// maxOutboxBytes is for what cannot wait: expiry, eviction, and scripts that declare no keys.
	maxOutboxBytes = 256 << 20
	// maxPartWeight is the most that one part counts towards that, so that a single huge write cannot end the transfer.
	maxPartWeight = maxOutboxBytes / 8
	// maxCopiedBytes is the size above which a part is kept, and not copied.
	maxCopiedBytes = 1 << 20
	maxSpareChunks = 16
)

var errOutrun = errors.New("the slots change faster than the target stores the changes")

// outbox holds commands until they are sent, and counts them until they are committed.
type outbox struct {
	filled bell.Bell
	// paced is set while the writers' window is full.
	paced atomic.Bool

	mu      sync.Mutex
	unsent  []chunk
	sent    []chunk // without their data
	spare   [][]byte
	weight  int // of what is unsent
	backlog [origins]int
	window  [origins]int
	// These are offsets in the run of commands.
	added, taken, committed int64
	advanced                chan struct{}
}

type chunk struct {
	data   []byte
	kept   bool
	weight int
	end    int64
	bytes  [origins]int
}

func newOutbox() *outbox {
	return &outbox{filled: bell.New(), window: [origins]int{windowBytes, windowBytes}, advanced: make(chan struct{})}
}

// add takes whole commands, in parts. It copies all but those above maxCopiedBytes, which must not change.
func (o *outbox) add(from origin, parts ...[]byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.weight > maxOutboxBytes {
		return errOutrun
	}
	for _, part := range parts {
		if len(part) > maxCopiedBytes {
			o.unsent = append(o.unsent, chunk{data: part, kept: true})
			o.count(from, len(part))
			continue
		}
		for len(part) > 0 {
			c := o.openChunk()
			n := min(len(part), packetBytes-len(c.data))
			c.data, part = append(c.data, part[:n]...), part[n:]
			o.count(from, n)
		}
	}
	o.pace()
	o.filled.Ring()
	return nil
}

func (o *outbox) openChunk() *chunk {
	if last := len(o.unsent) - 1; last < 0 || o.unsent[last].kept || len(o.unsent[last].data) == packetBytes {
		var data []byte
		if n := len(o.spare); n > 0 {
			data, o.spare = o.spare[n-1], o.spare[:n-1]
		} else {
			data = make([]byte, 0, packetBytes)
		}
		o.unsent = append(o.unsent, chunk{data: data})
	}
	return &o.unsent[len(o.unsent)-1]
}

func (o *outbox) count(from origin, bytes int) {
	c := &o.unsent[len(o.unsent)-1]
	o.added += int64(bytes)
	o.weight += min(bytes, maxPartWeight)
	c.weight += min(bytes, maxPartWeight)
	o.backlog[from] += bytes
	c.bytes[from] += bytes
	c.end = o.added
}

func (o *outbox) pace() {
	if full := o.backlog[writers] >= o.window[writers]; full != o.paced.Load() {
		o.paced.Store(full)
	}
}

// next appends the next packet's worth of commands, if there are any and the receiver has room.
func (o *outbox) next(packet []byte) (_ []byte, empty bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.unsent) == 0 || o.taken-o.committed >= maxInFlightBytes {
		return packet, len(o.unsent) == 0
	}
	c := &o.unsent[0]
	if o.taken += int64(min(len(c.data), packetBytes)); len(c.data) > packetBytes {
		packet, c.data = append(packet, c.data[:packetBytes]...), c.data[packetBytes:]
		return packet, false
	}
	if packet = append(packet, c.data...); !c.kept && len(o.spare) < maxSpareChunks {
		o.spare = append(o.spare, c.data[:0])
	}
	o.weight -= c.weight
	c.data = nil
	o.sent, o.unsent = append(o.sent, *c), o.unsent[1:]
	return packet, false
}

// commit takes the receiver's word for an offset.
func (o *outbox) commit(offset uint64) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if offset < uint64(o.committed) || offset > uint64(o.taken) {
		return errMalformed
	}
	for o.committed = int64(offset); len(o.sent) > 0 && o.sent[0].end <= o.committed; o.sent = o.sent[1:] {
		for from, bytes := range o.sent[0].bytes {
			o.backlog[from] -= bytes
		}
	}
	if o.advance(); len(o.unsent) > 0 {
		o.filled.Ring()
	}
	return nil
}

// advance has those who wait look again.
func (o *outbox) advance() {
	o.pace()
	close(o.advanced)
	o.advanced = make(chan struct{})
}

func (o *outbox) offsets() (added, committed int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.added, o.committed
}

func (o *outbox) setWindow(from origin, window int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.window[from] = window
	o.advance()
}

func (o *outbox) awaitRoom(ctx context.Context, from origin) error {
	return o.await(ctx, func() bool { return o.backlog[from] < o.window[from] })
}

func (o *outbox) awaitCommitted(ctx context.Context, offset int64) error {
	return o.await(ctx, func() bool { return o.committed >= offset })
}

func (o *outbox) await(ctx context.Context, holds func() bool) error {
	for ctx.Err() == nil {
		o.mu.Lock()
		done, advanced := holds(), o.advanced
		if o.mu.Unlock(); done {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
