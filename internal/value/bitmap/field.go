package bitmap

import "encoding/binary"

// Field is an integer at any bit of a bitmap, with its highest bit first.
type Field struct {
	At int64
	// Width is from 1 to 64 if the field is signed, and otherwise to 63.
	Width  uint8
	Signed bool
}

// Overflow is what becomes of a number that does not fit its field.
type Overflow uint8

// The choices.
const (
	Wrap Overflow = iota
	Saturate
	Fail
)

// window is the most bytes that a field can touch.
type window [9]byte

// End returns the length of the shortest bitmap that holds the field.
func (f Field) End() int64 { return (f.At + int64(f.Width) + 7) >> 3 }

// Get returns the field's number.
func (f Field) Get(b []byte) int64 {
	var w window
	copy(w[:], b[min(f.At>>3, int64(len(b))):])
	skipped := uint(f.At & 7)
	return f.fromTop(binary.BigEndian.Uint64(w[:])<<skipped | uint64(w[8])>>(8-skipped))
}

// fromTop returns the number in the highest bits of a word.
func (f Field) fromTop(word uint64) int64 {
	if f.Signed {
		return int64(word) >> (64 - f.Width)
	}
	return int64(word >> (64 - f.Width))
}

// Set stores the low bits of n in a field that is inside b.
func (f Field) Set(b []byte, n int64) {
	flipped, skipped := uint64(n^f.Get(b))<<(64-f.Width), uint(f.At&7)
	var w window
	binary.BigEndian.PutUint64(w[:], flipped>>skipped)
	w[8] = byte(flipped << (8 - skipped))
	b = b[f.At>>3 : f.End()]
	for i := range b {
		b[i] ^= w[i]
	}
}

func (f Field) limits() (least, most int64) {
	if f.Signed {
		return -1 << (f.Width - 1), 1<<(f.Width-1) - 1
	}
	return 0, 1<<f.Width - 1
}

// Fit returns what the field holds when it is given n, or false if that fails.
func (f Field) Fit(n int64, overflow Overflow) (int64, bool) {
	least, most := f.limits()
	if least <= n && n <= most {
		return n, true
	}
	// Redis counts as too high any negative number for an unsigned field, and one whose distance from the top overflows.
	return f.overflowed(n, !f.Signed || most-n < 0, overflow)
}

// Add is Fit for the sum of the field's number and an increment.
func (f Field) Add(n, increment int64, overflow Overflow) (int64, bool) {
	least, most := f.limits()
	sum := n + increment
	if least <= sum && sum <= most && (sum < n) == (increment < 0) {
		return sum, true
	}
	return f.overflowed(sum, increment > 0, overflow)
}

func (f Field) overflowed(n int64, tooHigh bool, overflow Overflow) (int64, bool) {
	switch least, most := f.limits(); {
	case overflow != Saturate:
		return f.fromTop(uint64(n) << (64 - f.Width)), overflow == Wrap
	case tooHigh:
		return most, true
	default:
		return least, true
	}
}
