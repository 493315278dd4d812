// Package glob matches byte strings against the patterns of KEYS, SCAN and
// CONFIG GET.
//
//	?       any one byte
//	*       any run of bytes, '/' included
//	[a-cx]  one byte of a class; [^a-cx] one byte outside it
//	\x      x itself, inside a class too
//
// No pattern is an error, and the corners follow Redis 8.8 on x86-64: a range
// may be written backwards and compares signed bytes, a class that is never
// closed runs to the end of the pattern, a final backslash is literal, only
// the pattern "*" and the empty pattern match the empty string, and a pattern
// with more than 1,000 runs of stars before its end matches nothing.
//
// Matching allocates nothing, does not recurse, and takes at most
// len(pattern) * len(s) steps.
package glob
