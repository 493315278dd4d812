package server

import (
	"errors"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Input beyond this gets a mapping of its own.
const maxBufferedInputBytes = 1 << 20

var errInputTooLarge = errors.New("holding it could get the process killed")

// heldInput is input that must outlive the read that brought it, in one piece.
type heldInput struct {
	bytes   []byte // what is still to be run
	buffer  *buffer
	scratch *mem.Scratch
	space   []byte // all of buffer or scratch
	counted int    // how much of scratch is in the memory account
}

// add appends data. Slices of the earlier bytes become invalid.
func (h *heldInput) add(pool *bufferPool, data []byte) error {
	if err := h.makeRoom(pool, len(h.bytes)+len(data)); err != nil {
		return err
	}
	if end := len(h.space) - cap(h.bytes) + len(h.bytes) + len(data); h.scratch != nil && end > h.counted {
		more := end - h.counted + maxBufferedInputBytes
		if h.counted += more; !pool.account.HoldInput(more) {
			return errInputTooLarge
		}
	}
	end := len(h.bytes)
	if h.bytes = h.bytes[:end+len(data)]; len(data) > 0 && &h.bytes[end] != &data[0] {
		copy(h.bytes[end:], data)
	}
	return nil
}

// room returns the next n bytes, which can be filled and then added at no cost. If there is no memory it returns nil, and
// add will say so.
func (h *heldInput) room(pool *bufferPool, n int) []byte {
	if h.makeRoom(pool, len(h.bytes)+n) != nil {
		return nil
	}
	return h.bytes[len(h.bytes):][:n]
}

func (h *heldInput) makeRoom(pool *bufferPool, need int) error {
	if need <= cap(h.bytes) {
		return nil
	}
	if h.space == nil {
		h.buffer = pool.get()
		h.space = h.buffer.bytes[:cap(h.buffer.bytes)]
	}
	if cap(h.bytes) != len(h.space) {
		h.bytes = h.space[:copy(h.space, h.bytes)]
	}
	switch {
	case need <= len(h.space):
		return nil
	case need <= maxBufferedInputBytes:
		old := h.buffer
		h.buffer = &buffer{bytes: pool.long.Get(1 << bits.Len(uint(need-1)))}
		h.space = h.buffer.bytes[:cap(h.buffer.bytes)]
		copy(h.space, h.bytes)
		pool.put(old)
	case h.scratch == nil:
		scratch := pool.scratches.Get()
		space, err := scratch.Grow(need)
		if err != nil {
			pool.scratches.Put(scratch, 0)
			return err
		}
		h.scratch, h.space = scratch, space
		copy(h.space, h.bytes)
	default:
		space, err := h.scratch.Grow(need)
		if err != nil {
			return err
		}
		h.space = space
	}
	h.bytes = h.space[:len(h.bytes)]
	return nil
}

// keep drops all but the last n bytes.
func (h *heldInput) keep(pool *bufferPool, n int) {
	if h.bytes = h.bytes[len(h.bytes)-n:]; n > 0 {
		return
	}
	if h.buffer != nil {
		pool.put(h.buffer)
	}
	if h.scratch != nil {
		pool.account.HoldInput(-h.counted)
		pool.scratches.Put(h.scratch, pool.account.Headroom())
	}
	*h = heldInput{}
}
