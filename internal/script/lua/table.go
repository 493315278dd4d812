package lua

import (
	"math"

	vm "github.com/yuin/gopher-lua"
)

// Table is a Lua table. Its methods are raw: they ignore the metatable, and
// let the host write to a table that is frozen for scripts.
//
// Scripts can see a table's layout, in the order of next and in the length of
// a table with holes. So it has Lua 5.1's: an array for the keys from 1 up, and
// a scatter table whose collisions are chained through its own free nodes.
type Table struct {
	array  []Value // Go's nil marks a hole
	nodes  []node  // none, or a power of two
	meta   *Table
	state  *State
	free   int32  // no node from here up is free
	mark   uint32 // the last census that counted it
	frozen bool
}

// NewTable returns a table with room for the keys 1 to items, and for fields others.
func (s *State) NewTable(items, fields int) *Table {
	s.Charge(tableBytes + items*slotBytes)
	t := &s.arena.tables.take(&s.arena, 1)[0]
	if t.state = s; items > 0 {
		t.array = s.arena.slots.take(&s.arena, items)
	}
	if fields > 0 {
		t.allocateNodes(fields)
	}
	return t
}

// Refill makes t a list of texts, whatever it was before.
func (t *Table) Refill(texts [][]byte) {
	s := t.state
	if *t = (Table{state: s}); len(texts) == 0 {
		return
	}
	s.Charge(len(texts) * slotBytes)
	t.array = s.arena.slots.take(&s.arena, len(texts))
	for i, text := range texts {
		t.array[i] = s.NewString(text)
	}
}

// Type makes a Table a Value.
func (*Table) Type() vm.LValueType { return vm.LTTable }

func (t *Table) String() string { return address(t) }

// Get returns t[key].
func (t *Table) Get(key Value) Value { return orNil(t.get(key)) }

// At returns t[i].
func (t *Table) At(i int) Value { return orNil(t.at(i)) }

// Field returns t[name].
func (t *Table) Field(name string) Value {
	if len(t.nodes) == 0 {
		return Nil
	}
	return orNil(t.findString(name, hashString(name)).load())
}

// Set stores t[key]. A key of nil or NaN raises an error.
func (t *Table) Set(key, v Value) { *t.slot(key) = t.state.stored(v) }

// SetAt stores t[i].
func (t *Table) SetAt(i int, v Value) {
	if uint(i-1) < uint(len(t.array)) {
		t.array[i-1] = holeIfNil(v)
		return
	}
	*t.slot(t.state.NewNumber(float64(i))) = holeIfNil(v)
}

// SetField stores t[name].
func (t *Table) SetField(name string, v Value) {
	if n := t.findString(name, hashString(name)); n != nil {
		n.value = holeIfNil(v)
		return
	}
	*t.slot(String(name)) = holeIfNil(v)
}

// Metatable returns t's metatable, or nil.
func (t *Table) Metatable() *Table { return t.meta }

// SetMetatable replaces t's metatable.
func (t *Table) SetMetatable(meta *Table) { t.meta = meta }

// Freeze makes t read-only for scripts, with its metatable and every table in it.
func (t *Table) Freeze() {
	if t == nil || t.frozen {
		return
	}
	t.frozen = true
	t.meta.Freeze()
	for _, v := range t.All {
		if inner, ok := v.(*Table); ok {
			inner.Freeze()
		}
	}
}

// Len returns #t.
func (t *Table) Len() int {
	array := t.array
	low, high := 0, len(array)
	if high == 0 || array[high-1] != nil {
		if len(t.nodes) == 0 {
			return high
		}
		for low, high = high, high+1; t.at(high) != nil; low, high = high, high*2 {
			if high > math.MaxInt32/2 {
				return t.firstHole() - 1
			}
		}
	}
	for high-low > 1 {
		middle := (low + high) >> 1
		if inArray := middle <= len(array); inArray && array[middle-1] == nil || !inArray && t.at(middle) == nil {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

func (t *Table) firstHole() int {
	i := 1
	for t.at(i) != nil {
		i++
	}
	t.state.Spend(i)
	return i
}

// get is Get, with Go's nil for a missing key.
func (t *Table) get(key Value) Value {
	if i, ok := arrayIndex(key); ok && i <= len(t.array) {
		return t.array[i-1]
	}
	if len(t.nodes) > 0 {
		if i := t.find(key, t.hash(key)); i >= 0 {
			return t.nodes[i].value
		}
	}
	return nil
}

func (t *Table) at(i int) Value {
	if uint(i-1) < uint(len(t.array)) {
		return t.array[i-1]
	}
	return t.findNumber(float64(i)).load()
}

// slot returns the place of key's value, making one if need be.
func (t *Table) slot(key Value) *Value {
	if i, ok := arrayIndex(key); ok && i <= len(t.array) {
		return &t.array[i-1]
	}
	hash := t.hash(key)
	if i := t.find(key, hash); i >= 0 {
		return &t.nodes[i].value
	}
	if problem := keyProblem(key); problem != "" {
		t.state.Raise(String(problem))
	}
	return t.insert(key, hash)
}

// keyProblem returns why a value cannot be a key, if it cannot.
func keyProblem(key Value) string {
	if n, ok := key.(Number); ok && n != n {
		return "table index is NaN"
	} else if key == Nil {
		return "table index is nil"
	}
	return ""
}

// arrayIndex reports whether key is a positive whole number.
func arrayIndex(key Value) (int, bool) {
	n, ok := key.(Number)
	i := int(n)
	return i, ok && i > 0 && Number(i) == n
}

func orNil(v Value) Value {
	if v == nil {
		return Nil
	}
	return v
}

func holeIfNil(v Value) Value {
	if _, isNil := v.(*vm.LNilType); isNil {
		return nil
	}
	return v
}

// stored returns v as a table keeps it. The machine's numbers share blocks of
// 32, so one that is kept is copied out, or it would pin them all.
func (s *State) stored(v Value) Value {
	switch v := v.(type) {
	case *vm.LNilType:
		return nil
	case Number:
		return s.NewNumber(float64(v))
	}
	return v
}
