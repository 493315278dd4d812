// Package set is the set type. A body starts with a two-byte header, which says which of three forms follows:
//
//	header  form      then
//	0       table     the root of a members.Table whose entries have no tail
//	1-8     integers  the members in ascending order, each of that many bytes
//	9+n     packed    n members as a packed sequence, in the order in which they came
//
// The two compact forms are the whole set in the key's record, and keep the orders that Redis gives. A set moves
// from integers to packed to table as it outgrows its Limits, at the same points as in Redis, and does not move
// back as it shrinks. Integers are as wide as the widest of them needs, to the byte.
package set
