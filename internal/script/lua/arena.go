package lua

import (
	"math"
	"math/bits"
	"strings"

	"github.com/sorreldb/sorrel/internal/mem"
)

const (
	arenaScalars   = 1024 // strings, and as many numbers
	arenaTextLen   = 512  // of its longest string
	textBlockBytes = 8 << 10

	// A pool keeps so many slices of each power of two, up to 32.
	poolSlices  = 128
	poolClasses = 6
)

// An arena holds the first values of a run after which nothing is left. The
// next run uses the same memory, so a short script leaves the collector little
// but text. Text is never overwritten, so a Go string stays valid.
type arena struct {
	open    bool
	strings []String
	numbers []Number
	text    strings.Builder
	tables  pool[Table]
	slots   pool[Value]
	nodes   pool[node]
}

// A pool lends slices. Each is allocated by itself, so that the collector can free it once the pool forgets it.
type pool[T any] struct {
	classes [poolClasses]struct {
		slices [][]T
		lent   int
	}
	inUse uint // a bit for each class
}

// take returns n zeros, where n is positive.
func (p *pool[T]) take(a *arena, n int) []T {
	power := bits.Len(uint(n - 1))
	if !a.open || power >= poolClasses || p.classes[power].lent == poolSlices {
		return make([]T, n)
	}
	class := &p.classes[power]
	p.inUse |= 1 << power
	if class.lent == len(class.slices) {
		class.slices = append(class.slices, make([]T, 1<<power))
	}
	class.lent++
	return class.slices[class.lent-1][:n:n]
}

func (p *pool[T]) takeBack() {
	for ; p.inUse != 0; p.inUse &= p.inUse - 1 {
		for class := &p.classes[bits.TrailingZeros(p.inUse)]; class.lent > 0; class.lent-- {
			clear(class.slices[class.lent-1])
		}
	}
}

// abandon leaves the run's tables to the collector. Dead ones can refer to any amount of memory.
func (a *arena) abandon() {
	a.open, a.tables, a.slots, a.nodes = false, pool[Table]{}, pool[Value]{}, pool[node]{}
}

// BeginTransient promises that no Value which is made from now on will be used
// after EndTransient. So scripts must have nowhere to keep one.
func (s *State) BeginTransient() {
	a := &s.arena
	if a.open = true; a.strings == nil {
		a.strings, a.numbers = make([]String, 0, arenaScalars), make([]Number, 0, arenaScalars)
	}
}

// EndTransient takes back the memory of those Values.
func (s *State) EndTransient() {
	a := &s.arena
	clear(a.strings)
	a.open, a.strings, a.numbers = false, a.strings[:0], a.numbers[:0]
	a.tables.takeBack()
	a.slots.takeBack()
	a.nodes.takeBack()
}

// NewString copies b into a String, and charges for it.
func (s *State) NewString(b []byte) Value {
	switch a := &s.arena; {
	case len(b) == 1:
		return s.letters[b[0]]
	case s.chargeString(len(b)):
		a.text.Write(b)
		return a.lastText(len(b))
	}
	return String(b)
}

// CopyString is NewString for part of a longer text, which it does not keep alive.
func (s *State) CopyString(part string) Value {
	switch a := &s.arena; {
	case len(part) == 1:
		return s.letters[part[0]]
	case s.chargeString(len(part)):
		a.text.WriteString(part)
		return a.lastText(len(part))
	}
	return String(strings.Clone(part))
}

// chargeString reports whether the arena has room for the string.
func (s *State) chargeString(length int) bool {
	s.Charge(stringBytes + length)
	a := &s.arena
	if !a.open || length > arenaTextLen || len(a.strings) == cap(a.strings) {
		return false
	}
	if length > a.text.Cap()-a.text.Len() {
		a.text.Reset()
		a.text.Grow(textBlockBytes)
	}
	return true
}

func (a *arena) lastText(length int) Value {
	a.strings = append(a.strings, String(a.text.String()[a.text.Len()-length:]))
	return mem.Box[Value](String(""), &a.strings[len(a.strings)-1])
}

// NewNumber returns f as a Value. Unlike a conversion, it often allocates nothing.
func (s *State) NewNumber(f float64) Value {
	if i, ok := smallNumber(f); ok {
		return s.small[i]
	}
	if a := &s.arena; a.open && len(a.numbers) < cap(a.numbers) {
		return addNumber(&a.numbers, f)
	}
	return Number(f)
}

// looseNumber is NewNumber for a register. Like the machine's, such numbers share blocks.
func (s *State) looseNumber(f float64) Value {
	if i, ok := smallNumber(f); ok {
		return s.small[i]
	}
	if len(s.loose) == cap(s.loose) {
		s.loose = make([]Number, 0, numberBlockBytes/numberBytes)
	}
	return addNumber(&s.loose, f)
}

func smallNumber(f float64) (int, bool) {
	i := int(f)
	return i, uint(i) < smallNumbers && math.Float64bits(float64(i)) == math.Float64bits(f)
}

func addNumber(block *[]Number, f float64) Value {
	*block = append(*block, Number(f))
	return mem.Box[Value](Number(0), &(*block)[len(*block)-1])
}
