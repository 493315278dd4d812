package lua

import (
	"math"
	"math/bits"
	"reflect"
)

// A node is an entry outside a table's array. Its key stays after its value is
// removed, so that a traversal can go on from it.
type node struct {
	key, value Value
	hash       uint32
	next       int32 // the next node of the chain, counted from 1
}

func (n *node) load() Value {
	if n == nil {
		return nil
	}
	return n.value
}

func hashString(text string) uint32 {
	h := uint32(len(text))
	for i := len(text) - 1; i >= 0; i-- {
		h ^= h<<5 + h>>2 + uint32(text[i])
	}
	return h
}

func hashNumber(f float64) uint32 {
	if f == 0 {
		return 0
	}
	b := math.Float64bits(f)
	return uint32(b) + uint32(b>>32)
}

func (t *Table) hash(key Value) uint32 {
	switch key := key.(type) {
	case String:
		t.state.Spend(len(key) / 8)
		return hashString(string(key))
	case Number:
		return hashNumber(float64(key))
	case Bool:
		if key {
			return 1
		}
		return 0
	}
	return uint32(reflect.ValueOf(key).Pointer())
}

// home returns the node at which the chain of a key starts.
func (t *Table) home(key Value, hash uint32) int {
	mask := uint32(len(t.nodes) - 1)
	switch key.(type) {
	case String, Bool:
		return int(hash & mask)
	}
	return int(hash % (mask | 1))
}

// find returns the index of key's node, or -1.
func (t *Table) find(key Value, hash uint32) int {
	if len(t.nodes) == 0 {
		return -1
	}
	i := t.home(key, hash)
	for ; i >= 0 && (t.nodes[i].hash != hash || t.nodes[i].key != key); i = int(t.nodes[i].next) - 1 {
		t.state.fuel-- // the hash is public, so a chain can be made long
	}
	return i
}

func (t *Table) findString(key string, hash uint32) *node {
	if len(t.nodes) == 0 {
		return nil
	}
	for n := &t.nodes[int(hash)&(len(t.nodes)-1)]; ; n = &t.nodes[n.next-1] {
		if n.hash == hash {
			if text, ok := n.key.(String); ok && string(text) == key {
				return n
			}
		}
		if n.next == 0 {
			return nil
		}
		t.state.fuel--
	}
}

func (t *Table) findNumber(key float64) *node {
	if len(t.nodes) == 0 {
		return nil
	}
	for n := &t.nodes[hashNumber(key)%(uint32(len(t.nodes)-1)|1)]; ; n = &t.nodes[n.next-1] {
		if number, ok := n.key.(Number); ok && float64(number) == key {
			return n
		}
		if n.next == 0 {
			return nil
		}
		t.state.fuel--
	}
}

// insert adds a key that is not in the table. If its home is taken by a key of
// another chain, that key moves; otherwise the new one goes to a free node.
func (t *Table) insert(key Value, hash uint32) *Value {
	at := -1
	if len(t.nodes) > 0 {
		at = t.home(key, hash)
	}
	if at < 0 || t.nodes[at].value != nil {
		spare := t.takeFree()
		if spare < 0 {
			t.rehash(key)
			return t.slot(key)
		}
		occupant := &t.nodes[at]
		if previous := t.home(occupant.key, occupant.hash); previous != at {
			for int(t.nodes[previous].next)-1 != at {
				previous = int(t.nodes[previous].next) - 1
				t.state.fuel--
			}
			t.nodes[previous].next = int32(spare + 1)
			t.nodes[spare], *occupant = *occupant, node{}
		} else {
			t.nodes[spare].next, occupant.next = occupant.next, int32(spare+1)
			at = spare
		}
	}
	n := &t.nodes[at]
	n.key, n.hash = t.state.stored(key), hash
	return &n.value
}

func (t *Table) takeFree() int {
	for t.free > 0 {
		if t.free--; t.nodes[t.free].key == nil {
			return int(t.free)
		}
	}
	return -1
}

// maxArrayBits bounds the keys that may live in the array.
const maxArrayBits = 26

// rehash resizes a full table for its entries and one more key. The array
// becomes the largest power of two that is more than half used.
func (t *Table) rehash(extra Value) {
	var upTo [maxArrayBits + 1]int // whole keys, by the power of two that they do not exceed
	total := 0
	count := func(key Value) {
		total++
		if i, ok := arrayIndex(key); ok && i <= 1<<maxArrayBits {
			upTo[bits.Len(uint(i-1))]++
		}
	}
	for i, v := range t.array {
		if v != nil {
			total++
			upTo[min(bits.Len(uint(i)), maxArrayBits)]++
		}
	}
	for i := range t.nodes {
		if t.nodes[i].value != nil {
			count(t.nodes[i].key)
		}
	}
	count(extra)
	t.state.fuel -= len(t.array)

	size, inArray, below := 0, 0, 0
	for power := 0; power <= maxArrayBits && 1<<power/2 < total; power++ {
		if below += upTo[power]; upTo[power] > 0 && below > 1<<power/2 {
			size, inArray = 1<<power, below
		}
	}
	t.resize(size, total-inArray)
}

func (t *Table) resize(items, fields int) {
	s, array, nodes := t.state, t.array, t.nodes
	if items != len(array) {
		s.Charge(items * slotBytes)
	}
	t.allocateNodes(fields)
	if items <= cap(array) && items >= len(array) {
		t.array = array[:items]
	} else {
		t.array = s.arena.slots.take(&s.arena, max(items, 4))[:items]
		copy(t.array, array)
	}
	// Nothing below may raise an error, or the table would be left half moved.
	s.uninterrupted = true
	for i := items; i < len(array); i++ {
		if array[i] != nil {
			t.SetAt(i+1, array[i])
		}
	}
	for i := len(nodes) - 1; i >= 0; i-- {
		n := &nodes[i]
		if n.value == nil {
			continue
		}
		if at, ok := arrayIndex(n.key); ok && at <= items {
			t.array[at-1] = n.value
		} else {
			*t.insert(n.key, n.hash) = n.value
		}
	}
	s.uninterrupted = false
}

func (t *Table) allocateNodes(fields int) {
	if fields == 0 {
		t.nodes, t.free = nil, 0
		return
	}
	size := 1 << bits.Len(uint(fields-1))
	t.state.Charge(size * nodeBytes)
	t.nodes, t.free = t.state.arena.nodes.take(&t.state.arena, size), int32(size)
}
