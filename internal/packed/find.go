package packed

import "github.com/sorreldb/sorrel/internal/number"

// Needle is a string prepared for comparison with many elements.
type Needle struct {
	text []byte           // what follows head; empty for an integer
	head [MaxIntSize]byte // the length, or all of an integer
	// Elements of one sequence tend to share their start, so the last byte is what tells them apart.
	last      byte
	headBytes uint8
}

// Set makes the needle stand for s, which it refers to and does not copy.
func (n *Needle) Set(s []byte) { n.text = n.setHead(s) }

// setHead returns the text. Storing that through a pointer, as Set does, would move a caller's buffer to the heap.
func (n *Needle) setHead(s []byte) (text []byte) {
	if mayBeInt(s) {
		if i, ok := number.ParseInt(s); ok {
			size := PutInt(n.head[:], i)
			n.headBytes, n.last = uint8(size), n.head[size-1]
			return nil
		}
	}
	n.head[0], n.headBytes, n.last = byte(len(s)), 1, 0
	if len(s) > maxShort {
		n.headBytes = uint8(putLongHead(n.head[:], len(s)))
	}
	if len(s) > 0 {
		n.last = s[len(s)-1]
	}
	return s
}

// Matches reports whether the needle is the element that spans seq[at:next].
func (n *Needle) Matches(seq []byte, at, next int) bool {
	return seq[next-1] == n.last && n.equals(seq[at:next])
}

func (n *Needle) equals(element []byte) bool {
	head := int(n.headBytes)
	if len(element) != head+len(n.text) || element[0] != n.head[0] {
		return false
	}
	if len(n.text) == 0 {
		return string(element) == string(n.head[:head])
	}
	return string(element[head:]) == string(n.text)
}

// Find returns the offset of the first element that is s, or -1. It looks at the first element of every
// stride: 1 for all of them, 2 for the names in a sequence of pairs.
func Find(seq, s []byte, stride int) int {
	var n Needle
	n.text = n.setHead(s)
	for at := 0; at < len(seq); {
		next := Skip(seq, at)
		if n.Matches(seq, at, next) {
			return at
		}
		at = next
		for i := 1; i < stride; i++ {
			at = Skip(seq, at)
		}
	}
	return -1
}

// Contains reports whether a sequence has an element that is given in its encoded form.
func Contains(seq, element []byte) bool {
	last := element[len(element)-1]
	for at := 0; at < len(seq); {
		next := Skip(seq, at)
		if seq[next-1] == last && string(seq[at:next]) == string(element) {
			return true
		}
		at = next
	}
	return false
}
