// Package hash is the hash type: named fields, each with a value and possibly a deadline.
//
// A body's first byte gives its form. The first three are packed: the fields are in the body itself.
//
//	0-252  tiny   that many of: name, value
//	253    plain  count (4 bytes); that many of: name, value
//	254    timed  count (4 bytes), next due time (8 bytes); that many of: name, value, deadline
//	255    large  the root of a members.Table
//
// Packed fields are in insertion order, except that those with a deadline come first, the soonest leading.
// So a hash pays for expiry only once it is asked for, and a packed hash's expired fields are always a prefix.
// The orders, and the moments at which a hash moves on to a later form, are the ones that Redis shows its
// clients. A hash never moves back.
//
// A deadline is the last millisecond of a field's life, in Unix time. Nothing here reads a clock: the engine
// removes what is due, through Type, before a command sees the hash.
package hash
