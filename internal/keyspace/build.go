package keyspace

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value"
)

// Shape is all that decides a record's layout.
type Shape struct {
	Key       []byte
	Kind      Kind
	ExpireAt  int64
	BodyBytes int
}

// Shape returns the record's own shape. Its Key is part of the record.
func (r Record) Shape() Shape { return Shape{r.Key(), r.Kind(), r.ExpireAt(), len(r.Body())} }

// NewRecord allocates a record, with a body for the caller to fill.
func NewRecord(c *mem.Cache, s Shape) Record {
	var block mem.Ref
	if s.BodyBytes >= outside {
		block = c.Alloc(s.BodyBytes)
	}
	return newRecord(c, s, block)
}

func newRecord(c *mem.Cache, s Shape, block mem.Ref) Record {
	header := uint32(min(len(s.Key), longKey)) | uint32(s.Kind)<<kindShift
	keyAt, tail := headerBytes, s.BodyBytes
	if s.ExpireAt != NoExpiry {
		header |= 1 << expiresShift
		keyAt += 8
	}
	lengthAt := keyAt
	if len(s.Key) >= longKey {
		keyAt += 4 + 8*min(len(s.Key)/hugeKey, 1)
	}
	if block != 0 {
		tail = outsideBytes
	}
	r := Record{c.Heap, c.Alloc(keyAt + len(s.Key) + tail)}
	*r.header(), *r.bodyByte() = header, uint8(min(s.BodyBytes, outside))
	if s.ExpireAt != NoExpiry {
		*mem.At[int64](r.heap, r.ref+headerBytes) = s.ExpireAt
	}
	if len(s.Key) >= longKey {
		*mem.At[uint32](r.heap, r.ref+mem.Ref(lengthAt)) = uint32(len(s.Key))
	}
	copy(r.heap.Bytes(r.ref+mem.Ref(keyAt), len(s.Key)), s.Key)
	if block != 0 {
		r.setOutsideBlock(block, s.BodyBytes)
	}
	return r
}

// suits reports whether a block holds n bytes without wasting much.
func suits(h *mem.Heap, block mem.Ref, n int) bool {
	size := h.BlockBytes(block)
	return n <= size && size <= n+n/4+8
}

// ResizeInPlace changes the body's length if its block allows, and reports whether it did.
func (r Record) ResizeInPlace(n int) bool {
	inline := int(*r.bodyByte())
	if inline == outside {
		// A growing body keeps its block however roomy it is, because Reshape would choose the same again.
		block, had := r.outsideBlock()
		if n < outside || n > r.heap.BlockBytes(block) || n < had && !suits(r.heap, block, n) {
			return false
		}
		r.setOutsideBlock(block, n)
		return true
	}
	if n != inline {
		at, keyBytes := r.keySpan()
		if n >= outside || !suits(r.heap, r.ref, int(at-r.ref)+keyBytes+n) {
			return false
		}
		*r.bodyByte() = uint8(n)
	}
	return true
}

// Refit readies a string to be overwritten by one of n bytes if the record's layout allows, and reports whether it did.
func (r Record) Refit(kind Kind, n int, expires bool) bool {
	if !r.Kind().IsString() || !kind.IsString() || r.expires() != expires {
		return false
	}
	if (n != int(*r.bodyByte()) || n == outside) && (r.Lent() || !r.ResizeInPlace(n)) {
		return false
	}
	r.SetKind(kind)
	return true
}

// Reshape returns a new record that takes over r's value and access time. A body of unchanged length is
// not copied if it has a block of its own. Once r is out of its table, pass it to FreeReshaped.
func (r Record) Reshape(c *mem.Cache, s Shape) Record {
	block, had := r.outsideBlock()
	kept := block != 0 && had == s.BodyBytes
	switch {
	case kept:
	case s.BodyBytes < outside:
		block = 0
	case s.BodyBytes > had && had > 64<<10:
		// Above this size the classes are too close for a growing value to be copied only a few times.
		block = c.Alloc(s.BodyBytes + s.BodyBytes/8)
	default:
		block = c.Alloc(s.BodyBytes)
	}
	next := newRecord(c, s, block)
	next.SetAccess(r.Access())
	if !kept {
		piecewise.Copy(next.Body(), r.Body())
	}
	return next
}

// FreeReshaped frees what next did not take over from r.
func (r Record) FreeReshaped(c *mem.Cache, next Record) {
	kept, _ := next.outsideBlock()
	if block, _ := r.outsideBlock(); block != 0 && block != kept {
		c.Free(block)
	}
	c.Free(r.ref)
}

// Free releases a record that is in no table, and its value.
func (r Record) Free(env *value.Env) {
	if t := r.Kind().Type(); t != nil {
		t.Free(env, r.Body())
	}
	if block, _ := r.outsideBlock(); block != 0 {
		env.Free(block)
	}
	env.Free(r.ref)
}

// HasRoom reports whether the body can grow to n bytes in a block of its own without moving.
func (r Record) HasRoom(n int) bool {
	block, _ := r.outsideBlock()
	return block != 0 && n <= r.heap.BlockBytes(block)
}
