// Package keyspace stores keys and their values off-heap.
//
// Each database is cut into the same parts, and a Part is a table of records: one for each shard, or in a cluster one
// for each slot. A record holds header, expiry, key and a short value in one block.
//
// The package takes no locks and has no clock. The caller guards each shard, and decides what has expired.
package keyspace
