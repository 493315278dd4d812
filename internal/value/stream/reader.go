package stream

// Reader walks a range of entries. Its Entry is the one that Next has come to.
type Reader struct {
	Entry

	stream  Stream
	block   block // its header is nil at the end
	i, step int
	bound   ID
}

// Range returns a reader of the entries from first to last, both included.
func (s Stream) Range(first, last ID) Reader {
	r := Reader{stream: s, step: 1, bound: last}
	if s.length == 0 || s.LastID.Less(first) {
		return r
	}
	if s.firstID.Less(first) {
		r.block = s.blockAt(s.floor(&s.blocks, first))
		r.i = r.block.countBelow(first)
	} else {
		r.block = s.blockAt(s.floor(&s.blocks, s.firstID))
		r.i = int(r.block.firstLive)
	}
	return r
}

// ReverseRange is Range from the last entry backwards.
func (s Stream) ReverseRange(first, last ID) Reader {
	r := Reader{stream: s, step: -1, bound: first}
	if slot := s.floor(&s.blocks, last); slot != 0 {
		r.block = s.blockAt(slot)
		if r.i = r.block.countBelow(last); r.i == int(r.block.total) || r.block.id(r.i) != last {
			r.i--
		}
	}
	return r
}

// After returns a reader of the entries whose IDs are greater than id.
func (s Stream) After(id ID) Reader {
	if next, ok := id.Next(); ok {
		return s.Range(next, MaxID())
	}
	return Reader{}
}

// Next goes to the next entry, and reports whether there is one.
func (r *Reader) Next() bool {
	for r.block.blockHeader != nil {
		if uint(r.i) >= uint(r.block.total) {
			r.nextBlock()
			continue
		}
		at := r.block.start(r.i)
		if r.i += r.step; r.block.data[at]&deleted != 0 {
			continue
		}
		if r.block.read(at, &r.Entry); r.step > 0 {
			return !r.bound.Less(r.ID)
		}
		return !r.ID.Less(r.bound)
	}
	return false
}

func (r *Reader) nextBlock() {
	s, base := r.stream, r.block.base
	r.block = block{}
	if r.step > 0 {
		if slot := s.above(&s.blocks, base); slot != 0 {
			r.block = s.blockAt(slot)
			r.i = int(r.block.firstLive)
		}
	} else if before, ok := base.Prev(); ok {
		if slot := s.floor(&s.blocks, before); slot != 0 {
			r.block = s.blockAt(slot)
			r.i = int(r.block.total) - 1
		}
	}
}

// Bytes returns the size of the current entry, with its names.
func (r *Reader) Bytes() int {
	b, i := r.block, r.i-r.step
	end := int(b.used)
	if i+1 < int(b.total) {
		end = b.offset(i + 1)
	}
	return end - b.start(i) + b.start(0) - blockHeaderBytes
}

// locate finds a live entry.
func (s Stream) locate(id ID) (b block, i int, ok bool) {
	slot := s.floor(&s.blocks, id)
	if slot == 0 {
		return b, 0, false
	}
	b = s.blockAt(slot)
	i = b.countBelow(id)
	return b, i, i < int(b.total) && b.id(i) == id && b.isLive(i)
}

// Has reports whether there is an entry with an ID.
func (s Stream) Has(id ID) bool {
	_, _, ok := s.locate(id)
	return ok
}

// Get returns a reader that has come to the entry with an ID, if there is one.
func (s Stream) Get(id ID) (Reader, bool) {
	b, i, ok := s.locate(id)
	r := Reader{stream: s, block: b, i: i, step: 1, bound: id}
	ok = ok && r.Next()
	return r, ok
}
