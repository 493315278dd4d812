// Package importer copies a running Redis Cluster into a Sorrel cluster, and follows it until the user cuts over.
//
//	primary ─ PSYNC ─ part ─ outbox ─┬─ lane ─ SORREL IMPORTBATCH ─ a group's leader
//	primary ─ PSYNC ─ part ─ ...     └─ lane ─ ...
//
// A part is one primary's slots, and a lane is those of them that one group owns. While a group imports, all its slots
// are hidden and frozen, so a key goes only when the source says so.
//
// Each slot on Sorrel has a mark, which says that it holds exactly what a source had there at some offset of some
// stream. A batch swaps the mark and changes the keys in one transaction, and is refused unless the mark is the one
// that it was made for. So no batch counts twice or leaves a gap, and the importer itself has nothing to lose: after
// any failure it reads the marks, and asks the primary to go on from there. If that cannot, the part is copied again.
//
// The streams of two primaries have no order between them, so a slot listens to just one. A part ignores keys that
// a resharding brings to its primary, and is copied again once the slots have come to rest.
//
// A restore is the same with files for a source: one outbox for all the slots, and nothing to follow.
//
// The package talks to both clusters as a client, and finds its way in both with CLUSTER SLOTS.
package importer
