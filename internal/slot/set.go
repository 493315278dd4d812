package slot

import (
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
)

// Set is a set of slots. The zero value is empty, and == compares two.
type Set [Count / 64]uint64

// SnapshotField names the auxiliary field in which a cluster's node saves the Set that it serves.
const SnapshotField = "sorrel-slots"

// Range is the slots from First to Last, both included.
type Range struct{ First, Last Slot }

// SetOf returns the slots of some ranges.
func SetOf(ranges ...Range) (s Set) {
	for _, r := range ranges {
		for n := r.First; n <= r.Last; n++ {
			s.Add(n)
		}
	}
	return s
}

// Every returns the set of all slots.
func Every() Set { return SetOf(Range{0, Count - 1}) }

func (s *Set) Has(n Slot) bool { return s[n/64]>>(n%64)&1 != 0 }
func (s *Set) Add(n Slot)      { s[n/64] |= 1 << (n % 64) }
func (s Set) Empty() bool      { return s == Set{} }

func (s Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s Set) Union(other Set) Set {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s Set) Minus(other Set) Set {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

func (s Set) Intersect(other Set) Set { return s.Minus(s.Minus(other)) }

// All yields the slots in ascending order.
func (s Set) All() iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(Slot(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Ranges returns the longest runs of slots, in ascending order.
func (s Set) Ranges() (ranges []Range) {
	for n := range s.All() {
		if last := len(ranges) - 1; last >= 0 && ranges[last].Last+1 == n {
			ranges[last].Last = n
		} else {
			ranges = append(ranges, Range{n, n})
		}
	}
	return ranges
}

// RangeCount returns the length of Ranges.
func (s *Set) RangeCount() (n int) {
	var carry uint64
	for _, word := range s {
		n += bits.OnesCount64(word &^ (word<<1 | carry))
		carry = word >> 63
	}
	return n
}

// String is as in CLUSTER NODES: "7" or "0-99".
func (r Range) String() string {
	if r.First == r.Last {
		return strconv.Itoa(int(r.First))
	}
	return fmt.Sprintf("%d-%d", r.First, r.Last)
}

// String is the ranges, with commas between them.
func (s Set) String() string {
	var parts []string
	for _, r := range s.Ranges() {
		parts = append(parts, r.String())
	}
	return strings.Join(parts, ",")
}

func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what String writes. Ranges may come in any order, but may not overlap.
func (s *Set) UnmarshalText(text []byte) error {
	var read Set
	for part := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.ParseUint(from, 10, 16)
		last, err2 := strconv.ParseUint(to, 10, 16)
		if err1 != nil || err2 != nil || first > last || last >= Count {
			return fmt.Errorf("%q is not a slot or a range of slots, such as 0-%d", part, Count-1)
		}
		for n := Slot(first); n <= Slot(last); n++ {
			if read.Has(n) {
				return fmt.Errorf("slot %d is named twice", n)
			}
			read.Add(n)
		}
	}
	*s = read
	return nil
}
