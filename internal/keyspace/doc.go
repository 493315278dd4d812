// Package keyspace stores keys and their values off-heap.
//
// Each database is cut into the same shards, and a Part is one database's share of one shard: a table of
// records. A record holds header, expiry, key and a short value in one block.
//
// The package takes no locks and has no clock. The caller guards each shard, and decides what has expired.
package keyspace
