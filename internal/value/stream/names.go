package stream

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// A tree of names links to blocks that hold a T and then the name. A key's Ms is a tag: the name's hash, with low
// bits that tell equal hashes apart. Its Seq is the name's length. No tag is 0.
const collisionBits = 0xff

// named is a handle on a T in a tree of names. Its state is nil if there is no such name.
type named[T any] struct {
	state *T
	link
}

func namedAt[T any](s Stream, slot mem.Ref) named[T] {
	l := s.link(slot)
	return named[T]{mem.At[T](s.env.Heap, l.block), *l}
}

func (n named[T]) name(s Stream) []byte {
	return s.env.Bytes(n.block+mem.Ref(mem.SizeOf[T]()), int(n.key.Seq))
}

func (s Stream) firstTag(name []byte) uint64 {
	return maphash.Bytes(s.env.Seed, name)&^collisionBits | 1
}

func findTag[T any](s Stream, t *tree, tag uint64) named[T] {
	return namedAt[T](s, s.ceiling(t, ID{Ms: tag}))
}

func findName[T any](s Stream, t *tree, name []byte) named[T] {
	var from, to ID
	if to = MaxID(); t.count > 1 {
		from.Ms = s.firstTag(name)
		to.Ms = from.Ms | collisionBits
	}
	for slot := s.ceiling(t, from); slot != 0 && !to.Less(s.key(slot)); slot = s.above(t, s.key(slot)) {
		if n := namedAt[T](s, slot); string(n.name(s)) == string(name) {
			return n
		}
	}
	return named[T]{}
}

// addName adds a name that is not present, with a zero T that starts with a number of trees.
func addName[T any](s Stream, t *tree, trees uint8, name []byte) named[T] {
	key := ID{s.firstTag(name), uint64(len(name))}
	for slot := range s.slots(t, ID{Ms: key.Ms}) {
		if s.key(slot).Ms != key.Ms {
			break
		}
		key.Ms++
	}
	slot, _ := s.insert(t, layout{linkBytes, true, trees}, key)
	// The spare byte keeps an empty name's address inside the block.
	s.link(slot).block = s.alloc(mem.SizeOf[T]() + max(len(name), 1))
	n := namedAt[T](s, slot)
	*n.state = *new(T)
	piecewise.Copy(n.name(s), name)
	return n
}

// removeName frees a name with the trees that its block starts with.
func (s Stream) removeName(t *tree, l link, trees uint8) {
	s.remove(t, l.key)
	s.freeLinked(l.block, trees)
}

func sortedNames[T any](s Stream, t *tree) []named[T] {
	all := make([]named[T], 0, t.count)
	for slot := range s.slots(t, ID{}) {
		all = append(all, namedAt[T](s, slot))
	}
	slices.SortFunc(all, func(a, b named[T]) int { return bytes.Compare(a.name(s), b.name(s)) })
	return all
}
