// Package stream is an append-only log of entries, with its consumer groups and idempotency records.
//
// The body is a fixed header. Everything else hangs from it in trees of one kind: B+ trees of fixed-size slots,
// ordered by ID, that are cheapest to use as queues.
//
//	header   blocks     first ID -> a block of packed entries
//	         groups     name     -> group
//	         producers  name     -> producer
//	group    pending    ID       -> owner, delivery time and count
//	         idle       time     -> ID, only once ClaimOrder has been asked for
//	         consumers  name     -> consumer, with a tree of the IDs that it owns
//	producer records    name     -> ID
//	         ages       turn     -> record
//
// Names are ordered by their hash, which also stands for them wherever one structure refers to another. So every
// block has exactly one reference to it, and freeing, copying and compacting need to know nothing but trees.
//
// A block ends where Redis would end a node, because trimming with "~" removes whole nodes, and reports how many
// entries that was. A deleted entry is only marked, and its bytes go when its block does.
//
// Handles, entries and names are valid until the body moves, or what they refer to is deleted. An Entry or a Reader
// does not outlast an Append.
package stream
