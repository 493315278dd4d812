// Package group makes a server one node of a Raft group, which loses no acknowledged write while a majority lives.
//
// The leader executes first. Its engine's journal is a [reign], which gathers frames into numbered batches and proposes
// them as entries; a batch's number is the position that replies wait for. Followers replay what is committed.
// etcd's library decides the elections and the log. Executing first needs three more rules:
//
//   - A batch is proposed only in the term of its reign, and is never forwarded. A reign begins only when the whole
//     log, ending in that term, is committed and replayed. So an entry always follows the data that it was made on.
//   - The leader's memory is ahead of what is committed. A snapshot counts only once an entry that marks its instant
//     is committed, and a reign that ends with uncommitted writes loads the data again.
//   - Every transaction waits for a batch that had not been proposed when it began. One with no writes is confirmed by
//     a round of heartbeats that name it, so a deposed leader answers no read.
//
// Four kinds of goroutine share the work, and only the first touches Raft:
//
//	loop      loop.go, deliver.go, proposals.go      steps Raft, and waits for neither the data nor a sync
//	applier   applier.go, replay.go, loading.go      owns the keyspace's role: loads, replays, begins and ends reigns
//	snapshot  snapshot.go, saving.go                 writes one, and compacts the log
//	links     transport.go, link.go, transfer.go     carry messages, snapshots and requests
//
// An [Extension] shares the port, works during each reign, and is given one record in step with the data.
//
// The log's records are the frames of a journal.Journal, so each write reaches a disk once. docs/formats.md has the bytes.
package group
