package lcs

import "slices"

// Finder is room for finding subsequences, in which short strings need no allocation.
type Finder struct {
	table
	room    [256]uint64
	used    int
	matches [16]Match
}

// take returns some zeros.
func (f *Finder) take(words int) []uint64 {
	if words > len(f.room)-f.used {
		return make([]uint64, words)
	}
	f.used += words
	taken := f.room[f.used-words : f.used : f.used]
	clear(taken)
	return taken
}

// forget lets go of what was too large for the room.
func (f *Finder) forget() { f.a, f.bits, f.above, f.band = nil, nil, nil, nil }

// Length returns the length of the longest common subsequence, using memory in
// proportion to the shorter string.
func (f *Finder) Length(a, b []byte) int {
	if len(b) > len(a) {
		a, b = b, a
	}
	defer f.forget()
	f.index(a, b)
	r := f.firstRow(len(b))
	for _, c := range a {
		r.follow(r, f.of(c))
	}
	return r.length()
}

// Match is a stretch of the subsequence that is unbroken in both strings:
// a[A:A+Len] equals b[B:B+Len].
type Match struct{ A, B, Len int }

// Matches returns the longest common subsequence as stretches, last first, which
// is the order of LCS IDX. They are valid until the next call.
func (f *Finder) Matches(a, b []byte) []Match {
	defer f.forget()
	t, matches := f.fill(a, b), f.matches[:0]
	// Redis's choice among equals: from the ends, take every match at once, and
	// otherwise drop a byte of b unless that would shorten the result.
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; {
		switch {
		case a[i] == b[j]:
			n := 0
			for i >= 0 && j >= 0 && a[i] == b[j] {
				i, j, n = i-1, j-1, n+1
			}
			matches = append(matches, Match{A: i + 1, B: j + 1, Len: n})
		case t.needs(i, j):
			i--
		default:
			j--
		}
	}
	return matches
}

// AppendSubsequence appends the bytes of a that Matches(a, b) found.
func AppendSubsequence(dst, a []byte, matches []Match) []byte {
	for _, m := range slices.Backward(matches) {
		dst = append(dst, a[m.A:m.A+m.Len]...)
	}
	return dst
}
