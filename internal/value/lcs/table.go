package lcs

import "math"

// A table gives its rows from last to first without holding them all. It keeps
// the row above each band of about √len(a) rows, and computes a band again on
// entering it.
type table struct {
	a []byte
	positions
	height int      // rows in a band
	above  []uint64 // the row above each band
	band   []uint64
	top    int // the index in a of the band's first row
}

func (f *Finder) fill(a, b []byte) *table {
	t := &f.table
	t.a, t.height, t.top = a, int(math.Sqrt(float64(len(a))))+1, len(a)
	f.index(a, b)
	t.above, t.band = f.take(t.height * t.words)[:0], f.take(t.height*t.words)
	r := f.firstRow(len(b))
	for top := 0; top < len(a); top += t.height {
		t.above = append(t.above, r...)
		for _, c := range a[top:min(top+t.height, len(a))] {
			r.follow(r, t.of(c))
		}
	}
	return t
}

// needs reports whether a[:i+1] has less in common with b[:j] than with b[:j+1].
// Neither i nor j may grow from one call to the next.
func (t *table) needs(i, j int) bool {
	if i < t.top {
		t.top = i - i%t.height
		above := t.above[i/t.height*t.words:]
		for n, c := range t.a[t.top : i+1] {
			r := row(t.band[n*t.words:][:wordsFor(j+1)])
			r.follow(above, t.of(c))
			above = r
		}
	}
	return row(t.band[(i-t.top)*t.words:]).rises(j)
}
