// Package packed is the codec of a packed sequence: byte strings laid end to end in a plain []byte.
//
// An element's first byte says what follows it:
//
//	0-245    a string of that many bytes
//	246-253  an integer of one to eight bytes
//	254      a two-byte length, and a string
//	255      a four-byte length, and a string
//
// Numbers are little-endian. A string that spells an int64 in the canonical way is always stored as the
// narrowest integer, which is never longer than its text. So every string has exactly one encoding, and a search
// compares bytes without decoding.
//
// There is no header, count or link to the previous element: a sequence is walked forwards, an element is
// named by its offset, and the caller keeps whatever else it needs.
package packed
