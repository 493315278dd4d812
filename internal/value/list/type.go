package list

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value"
)

// compactBytes is about the most that one call of Compact moves.
const compactBytes = 128 << 10

// Type is the value.Type of lists.
type Type struct{}

// Encoding implements value.Type.
func (Type) Encoding(body []byte) string {
	if isLarge(body) {
		return "quicklist"
	}
	return "listpack"
}

// Len implements value.Type.
func (Type) Len(body []byte) int {
	if count := mem.Overlay[smallHeader](body).count; count != largeMark {
		return int(count)
	}
	return mem.Overlay[largeBody](body).root.count
}

// directoryOf reports false for a list that has no blocks.
func directoryOf(env *value.Env, body []byte) (directory, bool) {
	if !isLarge(body) {
		return directory{}, false
	}
	d := directory{mem.Overlay[largeBody](body), env}
	return d, d.blocks > 0
}

// Size implements value.Type.
func (Type) Size(env *value.Env, body []byte) int {
	if d, ok := directoryOf(env, body); ok {
		return d.bytes
	}
	return 0
}

// Free implements value.Type.
func (Type) Free(env *value.Env, body []byte) {
	if d, ok := directoryOf(env, body); ok {
		d.freeUnder(&d.root)
	}
}

func (d directory) freeUnder(e *entry) {
	if e.level > 0 {
		children := d.children(e)
		for i := range children {
			d.freeUnder(&children[i])
		}
	}
	d.env.Free(e.ref)
}

// Clone implements value.Type.
func (Type) Clone(env *value.Env, body []byte) {
	if d, ok := directoryOf(env, body); ok {
		d.cloneUnder(&d.root)
	}
}

func (d directory) cloneUnder(e *entry) {
	size := d.env.BlockBytes(e.ref)
	original := d.env.Bytes(e.ref, size)
	e.ref = d.env.Alloc(size)
	piecewise.Copy(d.env.Bytes(e.ref, size), original)
	if e.level > 0 {
		children := d.children(e)
		for i := range children {
			d.cloneUnder(&children[i])
		}
	}
}

// Compact implements value.Type. The cursor is the index of an element.
func (Type) Compact(env *value.Env, body []byte, cursor uint64) uint64 {
	d, ok := directoryOf(env, body)
	if !ok {
		return 0
	}
	const leastBytesPerBlock = 1 << 10 // stands for the way down to it
	for i, bytes := int(cursor), 0; i < d.root.count; {
		if bytes >= compactBytes {
			return uint64(i)
		}
		e, within := &d.root, i
		for e.ref = env.Compact(e.ref); e.level > 0; e.ref = env.Compact(e.ref) {
			children := d.children(e)
			var child int
			child, within = childAt(children, e.count, within)
			e = &children[child]
		}
		i += e.count - within
		bytes += max(env.BlockBytes(e.ref), leastBytesPerBlock)
	}
	return 0
}
