// Package replica speaks Redis's replication protocol, as a primary and as a replica.
//
//	engine ─ tap ─┐                       ┌─ Feed ─ a replica's connection
//	              ├─ backlog ─────────────┤
//	primary ─ link ─ Applier ─ engine     └─ Feed ─ ...
//
// The stream is a run of bytes, named by an ID and counted by an offset. A primary makes it from the engine's frames.
// A replica keeps the bytes that it has applied, so those who follow it get its primary's own. Either way they are
// held once, in the backlog, and each connection pulls from there through a [Feed].
//
// Whenever the engine's gate is closed, the data is exactly the stream up to the backlog's end. A full copy and a change
// of role both happen at such an instant. When the data is replaced in any other way, as by a restart or a reload,
// the ID changes, so no one can resume from what is no longer there.
//
// The stream carries the journal positions that it reveals, and connections hold it back as they do replies.
//
// Until a replica connects or a primary is named, there is no tap, no backlog and no goroutine.
//
// The gate is taken before Node.mu, never after.
package replica
