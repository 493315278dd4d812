// Package persisttest puts a server under a mixed load whose outcome can be checked after a crash at any moment.
//
// Every write adds one to some tallies: a counter, a list's length, a group's pending entries and so on. Each tally
// has a low bound, which is what any client has been told or shown, and a high one, which is what has been sent and
// not refused. A lost write leaves a tally too low, and one that is replayed twice leaves it too high. The tallies
// of a transaction or a script move together, so half of one leaves them unequal.
package persisttest
