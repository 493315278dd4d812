package survey

import (
	"bytes"
	"math/bits"
	"slices"
	"sort"
)

// Size is how big a key is: its memory, and its elements or a string's bytes.
type Size struct{ Bytes, Length int64 }

// Key is a key and its size.
type Key struct {
	Name string
	// NameBytes is more than len(Name) if that has been cut.
	NameBytes int
	Size
}

// Sizes sums up some keys. Its zero value lists none.
type Sizes struct {
	Keys  int64
	Total Size
	// Lengths counts at 0 the keys of length 0, and at i those from 2^(i-1) up to twice that.
	Lengths [65]int64
	// ByBytes and ByLength are the biggest keys, the biggest first. They are never changed in place, so a copy of
	// the Sizes stays as it is.
	ByBytes, ByLength []Key
}

// Add counts a key, and lists it if it is among the top so many.
func (s *Sizes) Add(name []byte, size Size, top int) {
	s.Keys++
	s.Total = Size{s.Total.Bytes + size.Bytes, s.Total.Length + size.Length}
	s.Lengths[bits.Len64(uint64(size.Length))]++
	s.ByBytes = admit(s.ByBytes, top, name, size, func(k Key) bool { return k.Bytes < size.Bytes })
	s.ByLength = admit(s.ByLength, top, name, size, func(k Key) bool { return k.Length < size.Length })
}

func admit(list []Key, top int, name []byte, size Size, smaller func(Key) bool) []Key {
	if len(list) == top && (top == 0 || !smaller(list[top-1])) {
		return list
	}
	at := sort.Search(len(list), func(i int) bool { return smaller(list[i]) })
	return slices.Concat(list[:at], []Key{{string(cut(name)), len(name), size}}, list[at:min(len(list), top-1)])
}

// Prefix returns a name up to and with its depth-th separator, or its last if it has fewer. That is empty if it has
// none within MaxNameBytes.
func Prefix(name, separator []byte, depth int) []byte {
	name, end := cut(name), 0
	for range depth {
		at := bytes.Index(name[end:], separator)
		if at < 0 {
			break
		}
		end += at + len(separator)
	}
	return name[:end]
}
