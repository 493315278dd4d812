// Package hash is the hash type: named fields, each with a value and possibly a deadline.
//
// A body starts with four bytes that hold its form and, in the two packed forms, its number of fields:
//
//	plain   name value ...                         in insertion order
//	timed   next due time, name value deadline ... soonest first; then those with none, in insertion order
//	large   the root of a members.Table
//
// So a hash pays for expiry only once it is asked for, and a packed hash's expired fields are always a prefix.
// The orders, and the moments at which a hash moves on to a later form, are the ones that Redis shows its
// clients. A hash never moves back.
//
// A deadline is the last millisecond of a field's life, in Unix time. Nothing here reads a clock: the engine
// removes what is due, through Type, before a command sees the hash.
package hash
