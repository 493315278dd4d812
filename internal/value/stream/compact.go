package stream

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// compactBytes is about the most that one call of Compact moves.
	compactBytes = 128 << 10
	// maxNesting is how deep trees lie within trees: groups, consumers, their IDs.
	maxNesting = 3
)

// bookmark is where a compaction goes on. That is too much for a cursor, so the stream keeps it.
type bookmark [maxNesting]position

// position is a key in one of the trees that a block starts with.
type position struct {
	tree int
	key  ID
}

type compaction struct {
	Stream
	at    bookmark
	spent int
}

// Compact implements value.Type.
func (Type) Compact(env *value.Env, body []byte, cursor uint64) uint64 {
	c := compaction{Stream: Open(env, body)}
	if cursor != 0 && c.resume != 0 {
		c.at = *mem.At[bookmark](env.Heap, c.resume)
	}
	c.dropBookmark()
	if c.moveTrees(treesOf(body), 0) {
		return 0
	}
	c.resume = env.Alloc(mem.SizeOf[bookmark]())
	*mem.At[bookmark](env.Heap, c.resume) = c.at
	return cursor + 1
}

func (s Stream) dropBookmark() {
	if s.resume != 0 {
		s.env.Free(s.resume)
		s.resume = 0
	}
}

func (c *compaction) move(block *mem.Ref) {
	const leastBytesPerBlock = 256 // stands for the cache miss
	*block = c.env.Compact(*block)
	c.spent += max(c.env.BlockBytes(*block), leastBytesPerBlock)
}

// moveTrees reports whether it came to the end, as moveNode does.
func (c *compaction) moveTrees(trees []tree, depth int) bool {
	if len(trees) == 0 {
		return true
	}
	at := &c.at[depth]
	for ; at.tree < len(trees); *at = (position{tree: at.tree + 1}) {
		if t := &trees[at.tree]; t.root != 0 && !c.moveNode(&t.root, depth) {
			return false
		}
	}
	*at = position{}
	return true
}

func (c *compaction) moveNode(ref *mem.Ref, depth int) bool {
	c.move(ref)
	n, at := c.node(*ref), &c.at[depth]
	if !n.linked {
		return true
	}
	for i, first := c.childFor(n, at.key), true; i < n.len(); i, first = i+1, false {
		l := c.link(n.slot(i))
		if !first {
			if at.key = l.key; c.spent >= compactBytes {
				clear(c.at[depth+1:])
				return false
			}
		}
		if n.branch {
			if !c.moveNode(&l.block, depth) {
				return false
			}
		} else if c.move(&l.block); !c.moveTrees(c.treesAt(l.block, n.trees), depth+1) {
			return false
		}
	}
	return true
}
