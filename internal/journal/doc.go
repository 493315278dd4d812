// Package journal keeps an ordered, durable stream of frames, whose contents it does not read.
//
// Each frame follows its length, and a position is an offset in that stream. One writer cuts the stream into
// checksummed batches, wherever it likes, and puts them into segment files. So a frame may span batches and
// segments, and one sync serves everyone who appended meanwhile.
//
// A segment is written with zeros, or taken from those that a snapshot has made obsolete, before it is needed.
// A sync then has no metadata to save, and a full disk shows before a write is admitted.
//
// What one [Journal] writes is a [Run]. Files of an earlier run are never written again, so recovery destroys
// nothing. The caller stores the list of runs, which is how a missing segment shows. A run that was closed is read
// exactly to its end. In an open one, each batch states how much was durable when it was written: a bad batch is
// damage if a later one vouches for it in this way, and otherwise a torn tail.
//
// After any failed write or sync a Journal is finished. docs/formats.md specifies the bytes.
package journal
