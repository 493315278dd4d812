package stream

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value"
)

// Type is the value.Type of streams.
type Type struct{}

// Encoding implements value.Type.
func (Type) Encoding([]byte) string { return "stream" }

// Len implements value.Type. It is never 0, since a stream outlives its entries, and it grows with the groups too.
// For the number of entries, see Stream.Len.
func (Type) Len(body []byte) int {
	const bytesPerElement = 256
	h := mem.Overlay[header](body)
	return 1 + max(h.length, h.bytes/bytesPerElement)
}

// Size implements value.Type.
func (Type) Size(env *value.Env, body []byte) int { return Open(env, body).bytes }

func treesOf(body []byte) []tree { return mem.Overlay[[headerTrees]tree](body)[:] }

func (s Stream) treesAt(block mem.Ref, n uint8) []tree {
	return mem.Slice[tree](s.env.Heap, block, int(n))
}

// Free implements value.Type.
func (Type) Free(env *value.Env, body []byte) {
	s := Open(env, body)
	s.freeTrees(treesOf(body))
	s.dropBookmark()
}

func (s Stream) freeTrees(trees []tree) {
	for _, t := range trees {
		if t.root != 0 {
			s.freeNode(s.node(t.root))
		}
	}
}

func (s Stream) freeNode(n node) {
	for i := 0; n.linked && i < n.len(); i++ {
		if n.branch {
			s.freeNode(s.child(n, i))
		} else {
			s.freeLinked(s.link(n.slot(i)).block, n.trees)
		}
	}
	s.free(n.ref)
}

func (s Stream) freeLinked(block mem.Ref, trees uint8) {
	s.freeTrees(s.treesAt(block, trees))
	s.free(block)
}

// Clone implements value.Type.
func (Type) Clone(env *value.Env, body []byte) {
	s := Open(env, body)
	s.resume = 0
	s.cloneTrees(treesOf(body))
}

func (s Stream) cloneTrees(trees []tree) {
	for i := range trees {
		if t := &trees[i]; t.root != 0 {
			t.root = s.cloneNode(t.root)
		}
	}
}

func (s Stream) cloneNode(original mem.Ref) mem.Ref {
	n := s.node(s.cloneBlock(original))
	for i := 0; n.linked && i < n.len(); i++ {
		if l := s.link(n.slot(i)); n.branch {
			l.block = s.cloneNode(l.block)
		} else {
			l.block = s.cloneBlock(l.block)
			s.cloneTrees(s.treesAt(l.block, n.trees))
		}
	}
	return n.ref
}

func (s Stream) cloneBlock(original mem.Ref) mem.Ref {
	size := s.env.BlockBytes(original)
	clone := s.env.Alloc(size)
	piecewise.Copy(s.env.Bytes(clone, size), s.env.Bytes(original, size))
	return clone
}
