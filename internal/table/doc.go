// Package table is the off-heap hash table behind the keyspace and the large collections.
//
// It stores references to entries that its Owner lays out, and costs about eight bytes for each.
//
// A table is a directory of segments, and a segment is a few dozen 64-byte buckets probed in line. Each
// segment is resized alone, in small steps, and segments split and merge one at a time, so no operation
// moves more than about a thousand references and the load stays high at every size.
//
// Segments and buckets are in the order of the entries' positions, which derive from their hashes and never
// change. A scan's cursor is therefore just a position, and stays exact however the table is resized.
//
// The table doubles as a time index. Each bucket, each segment and the root keep a lower bound on when an
// entry under them falls due, in space that the layout had spare.
//
// A Table takes no locks. Only a Probe may read it while it is being changed.
package table
