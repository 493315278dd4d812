package lcs

import "math/bits"

// A row is one row of the table. Bit j is clear if the length rises from
// column j to column j+1.
type row []uint64

func wordsFor(columns int) int { return (columns + 63) / 64 }

func (f *Finder) firstRow(columns int) row {
	r := row(f.take(wordsFor(columns)))
	for i := range r {
		r[i] = ^uint64(0)
	}
	return r
}

func (r row) rises(j int) bool { return r[j/64]>>(j%64)&1 == 0 }

// length returns the last cell. The bits past the last column stay set.
func (r row) length() (n int) {
	for _, word := range r {
		n += bits.OnesCount64(^word)
	}
	return n
}

// follow makes r the row after above, for a byte that b has at the set bits of
// matches. The two rows may be the same. A short r gets the first columns only.
func (r row) follow(above row, matches []uint64) {
	above, matches = above[:len(r)], matches[:len(r)]
	var sum, carry uint64
	for i, word := range above {
		sum, carry = bits.Add64(word, word&matches[i], carry)
		r[i] = sum | word&^matches[i]
	}
}

// positions tells where in b each byte of a occurs.
type positions struct {
	slot  [256]uint16 // slot 0 is empty, for the bytes that only one string has
	words int         // per slot
	bits  []uint64
}

func (f *Finder) index(a, b []byte) {
	p := &f.positions
	f.used, p.slot = 0, [256]uint16{}
	var inA [256]bool
	for _, c := range a {
		inA[c] = true
	}
	var slots uint16
	for _, c := range b {
		if inA[c] && p.slot[c] == 0 {
			slots++
			p.slot[c] = slots
		}
	}
	p.words = wordsFor(len(b))
	p.bits = f.take(int(slots+1) * p.words)
	for j, c := range b {
		if inA[c] {
			p.of(c)[j/64] |= 1 << (j % 64)
		}
	}
}

func (p *positions) of(c byte) []uint64 { return p.bits[int(p.slot[c])*p.words:] }
