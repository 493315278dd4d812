// Package load sends pre-rendered batches to a server from one thread.
//
// It must cost much less than the fastest server that it measures, so a batch
// is one write and usually one read on a raw socket, nothing is allocated, and
// replies are counted and not decoded. The thread polls and never sleeps:
// sends leave on time, and the server is not charged for waking its client.
package load
