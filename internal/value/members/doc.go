// Package members is the large form of hashes, sets and sorted sets: a hash table of named entries.
//
// The table's root takes RootBytes of the value's body. Each entry is one block:
//
//	length  one byte, or 255 and four more
//	hash    eight bytes, only after a long length: resizing the table must not read megabytes of names
//	name
//	tail    whatever the type puts there: nothing, a score, a value and its expiry
//
// So a lookup misses the cache twice, at the bucket and at the entry, and a member costs its bytes, one more,
// and about eight in the table. The tail's length is not stored: the type knows it, or keeps it in the tail.
//
// Names and tails are off-heap. They are valid until their entry is deleted, replaced or compacted.
package members
