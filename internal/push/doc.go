// Package push carries what a client did not ask for (messages, invalidations, MONITOR's lines) from any
// goroutine to the one that owns its connection.
//
// A Queue is a list of chunks under a mutex that is held for one short copy, so pushing is safe under shard
// locks. Small frames are copied end to end into pooled chunks. A large one is a chunk of its own, shared by
// all who receive it. Only the first push after a Take wakes the owner, so a burst costs one wake-up.
//
// The owner takes pushes between replies, never inside one. While a reply is being made elsewhere the queue is
// held, because a push may be about that reply and must not pass it.
//
// A sender finds its receivers in a Roster, which it reads without a lock. If they are too many for a loop or for
// the locks that it holds, it leaves the pushing to a Courier.
package push
