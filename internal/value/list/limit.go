package list

import (
	"math"

	"github.com/sorreldb/sorrel/internal/packed"
)

// Limit is the setting list-max-listpack-size: a number of elements, or -1 to -5 for 4 to 64 KB.
type Limit int

const (
	emptyWeight = 7
	// An element that is yet to be added to a block is taken to weigh this much more than its text.
	weightAllowance = 8

	// A limit on elements still has one on weight, and the other way round.
	countedMaxWeight = 8 << 10
	maxChainElements = math.MaxUint16
)

func (l Limit) weight() int {
	if l >= 0 {
		return countedMaxWeight
	}
	return 2048 << min(-l, 5)
}

func (l Limit) elements() int {
	if l >= 0 {
		return min(max(int(l), 1), maxChainElements)
	}
	return maxChainElements
}

func (l Limit) allows(count, weight int) bool { return count <= l.elements() && weight <= l.weight() }

// allowsTwice reports whether a chain is small enough to return to the small form. The margin keeps a list
// near the limit from changing form with every command.
func (l Limit) allowsTwice(count, weight int) bool {
	if l >= 0 {
		return l.allows(2*count, weight)
	}
	return l.allows(count, 2*weight)
}

// isHuge reports whether an element needs a block of its own.
func (l Limit) isHuge(s []byte) bool { return emptyWeight+len(s) > l.weight() }

// weigh returns the weight of the element between two neighbouring cursors.
func weigh(chain packed.Chain, from, to packed.Cursor) int {
	text, n, isInt := chain.Element(from, to)
	if isInt {
		return packed.WeighInt(n)
	}
	return packed.WeighText(text)
}

// weighRun returns the weight of count elements from a cursor on, and the cursor after them.
func weighRun(chain packed.Chain, from packed.Cursor, count int) (weight int, to packed.Cursor) {
	for range count {
		to = chain.Next(from)
		weight += weigh(chain, from, to)
		from = to
	}
	return weight, from
}
