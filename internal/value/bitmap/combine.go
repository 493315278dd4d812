package bitmap

// Operator says which bits are set in a combination of bitmaps.
type Operator uint8

// The operators. A bit of the result is set if it is set in:
const (
	And   Operator = iota // every source
	Or                    // any source
	Xor                   // an odd number of sources
	Diff                  // the first source, and no other
	Diff1                 // another source, and not the first
	AndOr                 // the first source, and another
	One                   // exactly one source
	Not                   // no source, of which there is one
)

// blockBytes is small enough for a block's partial results to stay in the first-level cache, so that memory is
// read once for each source and written once, however many steps an operator takes.
const blockBytes = 2048

type block [blockBytes]byte

// Combine fills dst, which is as long as the longest source and may be one of them. Diff, Diff1 and AndOr need two
// sources or more.
func Combine(op Operator, dst []byte, sources [][]byte) {
	if op <= Xor && len(sources) == 2 && len(sources[0]) == len(sources[1]) && len(dst) <= blockBytes {
		apply(op, dst, sources[0], sources[1]) // clearing a combiner would take longer
		return
	}
	var c combiner
	if op == Not {
		for n := copy(c.partial[:], "\xff"); n < min(len(dst), blockBytes); n *= 2 {
			copy(c.partial[n:], c.partial[:n])
		}
	}
	for ; c.at < len(dst); c.at += blockBytes {
		c.combine(op, dst[c.at:min(c.at+blockBytes, len(dst))], sources)
	}
}

// A combiner works on the block at one offset of every bitmap.
type combiner struct {
	at                        int
	partial, repeated, padded block
}

// combine writes dst only in its last step, when no source will be read again.
func (c *combiner) combine(op Operator, dst []byte, sources [][]byte) {
	n := len(dst)
	switch op {
	case And, Or, Xor:
		c.fold(op, dst, sources)
	case Not:
		apply(Xor, dst, c.partial[:n], c.read(sources[0], c.padded[:n]))
	case One:
		c.exactlyOne(dst, sources)
	default:
		others := c.partial[:n]
		if len(sources) == 2 {
			others = c.read(sources[1], others)
		} else {
			c.fold(Or, others, sources[1:])
		}
		switch first := c.read(sources[0], c.padded[:n]); op {
		case Diff:
			apply(Diff, dst, first, others)
		case Diff1:
			apply(Diff, dst, others, first)
		default:
			apply(And, dst, first, others)
		}
	}
}

// read returns a source's block. If the source ends too soon, that is a copy in spare, padded with zeros.
func (c *combiner) read(source, spare []byte) []byte {
	rest := source[min(c.at, len(source)):]
	if len(rest) >= len(spare) {
		return rest[:len(spare)]
	}
	clear(spare[copy(spare, rest):])
	return spare
}

func (c *combiner) fold(op Operator, dst []byte, sources [][]byte) {
	partial, padded, last := c.partial[:len(dst)], c.padded[:len(dst)], len(sources)-1
	sofar := c.read(sources[0], partial)
	if last == 0 {
		copy(dst, sofar)
		return
	}
	for _, source := range sources[1:last] {
		apply(op, partial, sofar, c.read(source, padded))
		sofar = partial
	}
	apply(op, dst, sofar, c.read(sources[last], padded))
}

func (c *combiner) exactlyOne(dst []byte, sources [][]byte) {
	if len(sources) <= 2 {
		c.fold(Xor, dst, sources)
		return
	}
	odd, repeated, padded := c.partial[:len(dst)], c.repeated[:len(dst)], c.padded[:len(dst)]
	clear(odd)
	clear(repeated)
	for _, source := range sources {
		next := c.read(source, padded)
		apply(Xor, odd, odd, next)
		apply(Diff, padded, next, odd) // the bits that have just come for an even time
		apply(Or, repeated, repeated, padded)
	}
	apply(Diff, dst, odd, repeated)
}
