package zset

import (
	"github.com/sorreldb/sorrel/internal/btree"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Type is the value.Type of sorted sets.
type Type struct{}

// Encoding implements value.Type.
func (Type) Encoding(body []byte) string {
	if isSmall(body) {
		return "listpack"
	}
	return "skiplist"
}

// Len implements value.Type.
func (Type) Len(body []byte) int {
	if isSmall(body) {
		return small(body).count()
	}
	return members.Len(body[tableAt:])
}

// Index returns the large form's table, or nil. It is safe on any bytes.
func Index(body []byte) *table.Table {
	if len(body) != largeBytes || isSmall(body) {
		return nil
	}
	return members.Index(body[tableAt:])
}

// Size implements value.Type.
func (Type) Size(env *value.Env, body []byte) int {
	if isSmall(body) {
		return 0
	}
	l := openLarge(env, body)
	return l.table().Size() + l.tree().Bytes()
}

// Free implements value.Type.
func (Type) Free(env *value.Env, body []byte) {
	if !isSmall(body) {
		l := openLarge(env, body)
		l.tree().Free(env.Cache)
		l.table().Free()
	}
}

// Clone implements value.Type.
func (Type) Clone(env *value.Env, body []byte) {
	if isSmall(body) {
		return
	}
	l := openLarge(env, body)
	original := *l.tree()
	clear(body[tableAt:])
	var batch [btree.Fanout]mem.Ref
	c := original.Cursor(env.Heap)
	for c.SeekRank(0); l.tree().Len() < original.Len(); {
		entries := c.Next(batch[:0], len(batch))
		env.Prefetch(entries)
		for _, entry := range entries {
			member, score := l.table().Name(entry), scoreOf(env.Heap, entry)
			l.link(l.newEntry(l.table().Hash(member), member, score), score)
		}
	}
}

// Compact implements value.Type. It walks the table and then the tree, whose cursors have inTree added.
func (Type) Compact(env *value.Env, body []byte, cursor uint64) uint64 {
	const inTree = 1 << table.PositionBits
	if isSmall(body) {
		return 0
	}
	l := openLarge(env, body)
	if cursor < inTree {
		next := l.table().Compact(cursor, func(from, to mem.Ref) {
			c := l.tree().Cursor(env.Heap)
			c.Find(keyOf(scoreOf(env.Heap, to)), from, l.below(l.table().Name(to)))
			c.Replace(to)
		})
		if next != 0 {
			return next
		}
		cursor = inTree
	}
	if rank := l.tree().Compact(env.Cache, int(cursor-inTree)); rank != 0 {
		return inTree + uint64(rank)
	}
	return 0
}
