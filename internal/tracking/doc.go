// Package tracking tells clients when keys that they may have cached change.
//
// A Table maps each key that a Tracker has read to the trackers that have, in shards of its own so that writers
// of different keys do not meet. An entry is used once: the first change removes it, and the next read restores it.
// As in Redis, a key is only a name, the same in every database. Broadcasting trackers have no entries, but a
// place on the roster of each of their prefixes.
//
// Remember and Invalidate must be called while the key is locked, in the order of the reads and writes. An
// invalidation then always follows the read that it concerns, and package push keeps it behind that reply.
// Invalidations that a courier makes late are harmless, since they commute.
package tracking
