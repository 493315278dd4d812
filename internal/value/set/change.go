package set

import (
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Add adds strings to a set, and returns how many were new. More strings than a compact form holds take the set
// out of that form, even if they repeat.
func Add(b value.Body, added [][]byte, l Limits) (count int) {
	s := view(b)
	if s.form() == integerForm && !l.holdsIntegers(len(added)) || s.form() == packedForm && !l.holdsPacked(len(added)) {
		toTable(b)
		s = view(b)
	}
	for s.form() != tableForm {
		if addCompact(b, s, added[0], l) {
			count++
		}
		if added = added[1:]; len(added) == 0 {
			return count
		}
		s = view(b)
	}
	t := s.table()
	for i, hash := range t.Hashes(added, 1) {
		if addEntry(t, hash, added[i]) {
			count++
		}
	}
	return count
}

func addEntry(t members.Table, hash uint64, member []byte) bool {
	if t.Find(hash, member) != 0 {
		return false
	}
	insert(t, hash, member)
	return true
}

func insert(t members.Table, hash uint64, member []byte) {
	entry, _ := t.NewEntry(member, 0)
	t.Insert(hash, entry)
}

// addCompact adds a member to s, which is b's view, and changes its form if need be.
func addCompact(b value.Body, s Set, member []byte, l Limits) bool {
	if s.form() == integerForm {
		if n, ok := number.ParseInt(member); ok {
			return addInteger(b, s.integers(), n, l)
		}
		if len(member) <= l.MemberBytes && s.canPack(1, l) {
			toPacked(b)
		}
	} else if packed.Find(s.data(), member, 1) >= 0 {
		return false
	}
	if AppendPacked(b, [][]byte{member}, l) {
		return true
	}
	toTable(b)
	t := view(b).table()
	insert(t, t.Hash(member), member)
	return true
}

func addInteger(b value.Body, a integers, n int64, l Limits) bool {
	i, found := a.search(n)
	if found {
		return false
	}
	if insertInteger(b, i, n); !l.holdsIntegers(a.len() + 1) {
		toTable(b)
	}
	return true
}

// Remove removes strings from a set, and returns how many were members.
func Remove(b value.Body, removed [][]byte) (count int) {
	s := view(b)
	if t, large := s.Table(); large {
		for i, hash := range t.Hashes(removed, 1) {
			if entry := t.Find(hash, removed[i]); entry != 0 {
				t.Delete(hash, entry)
				count++
			}
		}
		return count
	}
	for i, member := range removed {
		if i > 0 {
			s = view(b)
		}
		if at, found := s.find(member); found {
			s.cut(b, []Place{at})
			count++
		}
	}
	return count
}

// RemoveAt removes the members at some distinct places. Those of a compact form must be in ascending order.
func RemoveAt(b value.Body, places []Place) {
	s := view(b)
	if t, large := s.Table(); large {
		for _, entry := range places {
			t.Delete(t.HashOf(entry), entry)
		}
	} else if len(places) > 0 {
		s.cut(b, places)
	}
}

// cut closes the gaps that some members of a compact form leave. s is b's view.
func (s Set) cut(b value.Body, places []Place) {
	unit, header := 1, s.header()
	if s.form() == integerForm {
		unit = header
	}
	end := int(places[0]) * unit
	for i, at := range places {
		next := len(s.data())
		if i+1 < len(places) {
			next = int(places[i+1]) * unit
		}
		end += copy(s.data()[end:], s.data()[int(s.Skip(at, 1))*unit:next])
	}
	if body := b.Resize(headerBytes + end); header >= packedHeader {
		setHeader(body, header-len(places))
	} else {
		narrow(b)
	}
}
