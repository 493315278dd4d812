package lua

func (s *State) tableLibrary() *Table {
	return s.NewLibrary([]Export{
		{"concat", concatItems}, {"foreach", forEach}, {"foreachi", forEachItem},
		{"getn", func(s *State) int { return s.Return(s.NewNumber(float64(s.CheckTable(1).Len()))) }},
		{"maxn", largestKey}, {"insert", insertItem}, {"remove", removeItem},
		{"setn", func(s *State) int { s.CheckTable(1); s.Errorf("'setn' is obsolete"); return 0 }},
		{"sort", sortItems},
	})
}

func concatItems(s *State) int {
	separator := s.OptString(2, "")
	t := s.CheckTable(1)
	first, last := s.OptInt(3, 1), s.OptInt(4, t.Len())
	size := 0
	for i := first; i <= last; i++ {
		switch item := t.At(i).(type) {
		case String:
			size += len(item)
		case Number:
			size += 4
		default:
			s.Errorf("invalid value (%s) at index %d in table for 'concat'", TypeName(item), i)
		}
		s.Spend(2)
	}
	out := s.newBuffer(size + max(last-first, 0)*len(separator))
	for i := first; i <= last; i++ {
		if out.addValue(t.At(i)); i < last {
			out.add(separator)
		}
		s.Spend(8)
	}
	return s.Return(out.finish())
}

func forEach(s *State) int {
	t, f := s.CheckTable(1), s.CheckFunction(2)
	for key := Nil; ; {
		var v Value
		if key, v, _ = t.entryFrom(t.positionAfter(key)); key == nil {
			return 0
		}
		if result := s.Call(f, key, v); result != Nil {
			return s.Return(result)
		}
	}
}

func forEachItem(s *State) int {
	t, f := s.CheckTable(1), s.CheckFunction(2)
	for i := range t.Len() {
		if result := s.Call(f, s.NewNumber(float64(i+1)), t.At(i+1)); result != Nil {
			return s.Return(result)
		}
	}
	return 0
}

func largestKey(s *State) int {
	var largest Number
	for key := range s.CheckTable(1).All {
		if n, ok := key.(Number); ok && n > largest {
			largest = n
		}
	}
	return s.Return(largest)
}

func insertItem(s *State) int {
	t := s.CheckTable(1)
	end := t.Len() + 1
	at := end
	switch s.Top() {
	case 2:
	case 3:
		at = s.CheckInt(2)
	default:
		s.Errorf("wrong number of arguments to 'insert'")
	}
	s.writable(t)
	for i := end; i > at; i-- {
		t.SetAt(i, t.At(i-1))
		s.Spend(1)
	}
	t.SetAt(at, s.stored(s.Arg(s.Top())))
	return 0
}

func removeItem(s *State) int {
	t := s.CheckTable(1)
	last := t.Len()
	at := s.OptInt(2, last)
	if at < 1 || at > last {
		return 0
	}
	s.Push(s.writable(t).At(at))
	for ; at < last; at++ {
		t.SetAt(at, t.At(at+1))
		s.Spend(1)
	}
	t.SetAt(last, Nil)
	return 1
}

// A sorter is a quicksort with the median of three for a pivot. It is not
// stable, so it must make Lua's moves to leave equal items in Lua's order.
type sorter struct {
	state *State
	items *Table
	order *Function // or nil for <
}

func sortItems(s *State) int {
	q := sorter{state: s, items: s.CheckTable(1)}
	if s.Arg(2) != Nil {
		q.order = s.CheckFunction(2)
	}
	q.sort(1, q.items.Len())
	return 0
}

func (q *sorter) before(a, b Value) bool {
	q.state.Spend(2)
	if q.order == nil {
		return q.state.less(a, b)
	}
	return IsTrue(q.state.Call(q.order, a, b))
}

// put stores a at i and b at j. They were read before the script's function ran.
func (q *sorter) put(i int, a Value, j int, b Value) {
	q.state.writable(q.items).SetAt(i, a)
	q.items.SetAt(j, b)
}

// swapIfBefore swaps two items if the one at i belongs before the one at j.
func (q *sorter) swapIfBefore(i, j int) bool {
	a, b := q.items.At(i), q.items.At(j)
	before := q.before(a, b)
	if before {
		q.put(i, b, j, a)
	}
	return before
}

func (q *sorter) sort(low, high int) {
	for low < high {
		if q.swapIfBefore(high, low); high-low == 1 {
			return
		}
		middle := (low + high) / 2
		if !q.swapIfBefore(middle, low) {
			q.swapIfBefore(high, middle)
		}
		if high-low == 2 {
			return
		}
		// Recursion takes the smaller side, which bounds its depth.
		if at := q.partition(low, middle, high); at-low < high-at {
			q.sort(low, at-1)
			low = at + 1
		} else {
			q.sort(at+1, high)
			high = at - 1
		}
	}
}

// partition returns where the item in the middle ends up.
func (q *sorter) partition(low, middle, high int) int {
	t := q.items
	pivot := t.At(middle)
	q.put(middle, t.At(high-1), high-1, pivot)
	for i, j := low, high-1; ; {
		var a, b Value
		for more := true; more; q.checkRange(more && i > high) {
			i++
			a = t.At(i)
			more = q.before(a, pivot)
		}
		for more := true; more; q.checkRange(more && j < low) {
			j--
			b = t.At(j)
			more = q.before(pivot, b)
		}
		if j < i {
			q.put(high-1, t.At(i), i, t.At(high-1))
			return i
		}
		q.put(i, b, j, a)
	}
}

func (q *sorter) checkRange(overrun bool) {
	if overrun {
		q.state.Errorf("invalid order function for sorting")
	}
}
