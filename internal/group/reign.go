package group

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/journal"
)

const (
	// entryBytes is the size at which a batch is closed, and into which a larger frame is cut.
	entryBytes = 1 << 20
	// maxUncommittedBytes is how far memory may be ahead of the group before writes wait.
	maxUncommittedBytes = 16 << 20
)

// reign is the engine's journal for one stretch of leadership. A position is the number of a batch. The numbers go on
// from one reign to the next, and mean nothing to another node.
type reign struct {
	term uint64
	disk *journal.Journal
	wake bell.Bell
	// busy is set while the loop would not take the open batch, and so need not be woken for it.
	busy atomic.Bool
	// restricted is set while Admit must look more closely.
	restricted atomic.Bool
	// wanted is the highest position that anyone has waited for.
	wanted atomic.Int64
	over   chan struct{}

	mu     sync.Mutex
	closed []batch
	open   batch
	// lastBytes is the size of the last batch, which the next is likely to have too.
	lastBytes   int
	uncommitted int // bytes of frames
	holds       int // reasons for writes to wait
	relieved    chan struct{}
	// committed is the index up to which the log is known to be this reign's, or earlier.
	committed uint64
}

// batch becomes one entry, or several if it is one large frame, or none if it is empty.
type batch struct {
	number int64
	data   []byte // an entry's
	large  []byte
	bytes  int // in frames
	// done, unless it is nil, is given the index at which the batch has been committed. It must not wait.
	done func(index uint64)
}

// Append implements engine.Journal.
func (r *reign) Append(frame []byte) int64 {
	r.mu.Lock()
	b := &r.open
	if b.data == nil {
		b.data = append(make([]byte, 0, max(r.lastBytes+r.lastBytes/8, len(frame)+2*binary.MaxVarintLen32)), entryFrames)
	}
	b.data = append(binary.AppendUvarint(b.data, uint64(len(frame))), frame...)
	number := b.number
	if r.count(len(frame)); len(b.data) >= entryBytes {
		r.close()
		r.wake.Ring()
	}
	r.mu.Unlock()
	return number
}

// Adopt implements engine.Journal.
func (r *reign) Adopt(frame []byte) int64 { return r.add(batch{large: frame}) }

// add puts a batch of its own after the frames so far, and returns its position.
func (r *reign) add(b batch) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open.data != nil {
		r.close()
	}
	b.number = r.open.number
	r.open = b
	r.count(len(b.large))
	r.close()
	r.wake.Ring()
	return b.number
}

// mark adds an entry that changes nothing. The channel gets its index once all before it are committed.
func (r *reign) mark() <-chan uint64 { return r.announce([]byte{entryFrames}) }

// announce is mark for any entry.
func (r *reign) announce(data []byte) <-chan uint64 {
	committed := make(chan uint64, 1)
	r.add(batch{data: data, done: func(index uint64) { committed <- index }})
	return committed
}

var errDeposed = errors.New("this node no longer leads the group")

// await waits for the outcome of mark or announce. After an error the entry may or may not be committed.
func (r *reign) await(ctx context.Context, committed <-chan uint64) (index uint64, err error) {
	select {
	case index = <-committed:
		return index, nil
	case <-r.over:
		return 0, errDeposed
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (r *reign) count(bytes int) {
	r.open.bytes += bytes
	if r.uncommitted += bytes; r.uncommitted > maxUncommittedBytes {
		r.restricted.Store(true)
	}
}

func (r *reign) close() {
	if r.open.data != nil && r.open.bytes > 0 {
		r.lastBytes = len(r.open.data)
	}
	r.closed, r.open = append(r.closed, r.open), batch{number: r.open.number + 1}
}

// take returns the closed batches and the number of the open one. It first closes that, if it may and there is a need.
func (r *reign) take(mayWrite, mayConfirm bool) (_ []batch, open int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if writes := r.open.data != nil; writes && mayWrite || !writes && mayConfirm && r.wanted.Load() >= r.open.number {
		r.close()
	}
	closed := r.closed
	r.closed = nil
	return closed, r.open.number
}

// Kick implements engine.Journal.
func (r *reign) Kick() {
	if !r.busy.Load() {
		r.wake.Ring()
	}
}

// want says that someone waits for a position, so that its batch must go out even if it is empty.
func (r *reign) want(position int64) {
	for old := r.wanted.Load(); old < position; old = r.wanted.Load() {
		if r.wanted.CompareAndSwap(old, position) {
			r.Kick()
		}
	}
}

// Admit implements engine.Journal.
func (r *reign) Admit() (<-chan struct{}, error) {
	if r.restricted.Load() {
		if wait, err := r.restriction(); wait != nil || err != nil {
			return wait, err
		}
	}
	return r.disk.Admit()
}

func (r *reign) restriction() (<-chan struct{}, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.isOver():
		return nil, replyNotLeader
	case !r.mustWait():
		return nil, nil
	case r.relieved == nil:
		r.relieved = make(chan struct{})
	}
	return r.relieved, nil
}

func (r *reign) mustWait() bool { return r.holds > 0 || r.uncommitted > maxUncommittedBytes }

func (r *reign) isOver() bool {
	select {
	case <-r.over:
		return true
	default:
		return false
	}
}

// change alters what Admit depends on, and tells the writes that wait.
func (r *reign) change(alter func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	alter()
	r.restricted.Store(r.mustWait() || r.isOver())
	if r.relieved != nil && (!r.mustWait() || r.isOver()) {
		close(r.relieved)
		r.relieved = nil
	}
}

// outcome is for a reign that is over and has left the engine. Unless it is ahead, memory is as of the committed index.
func (r *reign) outcome() (committed uint64, ahead bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.committed, r.uncommitted > 0
}

func (r *reign) openPosition() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.open.number
}
