package replica

import (
	"math"

	"github.com/sorreldb/sorrel/internal/engine"
)

// maxLockedBytes is the size of the largest transaction that is encoded under the lock.
const maxLockedBytes = engine.ShortBytes

// Append implements engine.Tap.
func (n *Node) Append(frame, relayed []byte, position int64) (offset int64) {
	if len(frame)+len(relayed) > maxLockedBytes {
		return n.appendLarge(frame, relayed, position)
	}
	n.mu.Lock()
	if b := &n.backlog; n.tapped.Load() {
		b.reveal(position)
		room, size := b.room(), 0
		if len(relayed) == 0 && !b.reselect {
			size = encodeShort(room[:cap(room)], frame, b.db)
		}
		if size > 0 {
			b.grow(size)
		} else {
			n.appendAny(frame, relayed)
		}
		offset = b.end
	}
	n.mu.Unlock()
	return offset
}

// appendAny needs mu.
func (n *Node) appendAny(frame, relayed []byte) {
	b, e, size := &n.backlog, &n.encoder, len(frame)+len(relayed)
	if e.db = b.db; b.reselect {
		e.db, b.reselect = noDB, false
	}
	// It is encoded in place if it is likely to fit. If it does not after all, append has moved it.
	if room := b.room(); size+size/2+len(multi+exec) > cap(room) {
		e.scratch = e.transaction(e.scratch[:0], frame, relayed)
		b.write(e.scratch)
	} else if encoded := e.transaction(room, frame, relayed); len(encoded) > cap(room) {
		b.write(encoded)
	} else {
		b.grow(len(encoded))
	}
	b.db = e.db
}

func (n *Node) appendLarge(frame, relayed []byte, position int64) (offset int64) {
	size, e := len(frame)+len(relayed), encoder{db: noDB}
	encoded := e.transaction(make([]byte, 0, size+size/16), frame, relayed)
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.tapped.Load() {
		return 0
	}
	n.backlog.reveal(position)
	n.backlog.adopt(encoded)
	n.backlog.db = e.db
	return n.backlog.end
}

// Relay adds a request that is part of no transaction, and returns the offset of its end.
func (n *Node) Relay(args [][]byte, position int64) (offset int64) {
	request := appendRequest(make([]byte, 0, 512), args)
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.tapped.Load() {
		return 0
	}
	n.backlog.reveal(position)
	n.backlog.write(request)
	n.flush()
	return n.backlog.end
}

// Tapped reports whether there is a stream to add to.
func (n *Node) Tapped() bool { return n.tapped.Load() }

// Kick implements engine.Tap.
func (n *Node) Kick() {
	n.mu.Lock()
	n.flush()
	n.mu.Unlock()
}

// flush follows additions to the backlog. It needs mu.
func (n *Node) flush() {
	needed := int64(math.MaxInt64)
	for _, f := range n.feeds {
		if f.placed {
			needed = min(needed, f.offset)
			f.wake()
		}
	}
	n.backlog.trim(needed)
}

// say adds a request of the protocol's own to a primary's stream. It needs mu.
func (n *Node) say(request string) {
	if n.tapped.Load() {
		n.backlog.write([]byte(request))
		n.flush()
	}
}
