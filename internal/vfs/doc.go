// Package vfs is the one way by which persistence reaches files, so that tests can put a failing disk in its place.
//
// [OS] is the real file system. [Mem] keeps what is synced apart from what is merely written, and can cut the
// power, fill up, or fail any operation.
//
// Callers may rely on this much, and Mem gives no more:
//
//   - A file's bytes and size are durable once its Sync has returned nil. After a failed Sync, the bytes that it
//     covered may be lost, though they can still be read and a later Sync succeeds.
//   - A name is durable once its directory has been synced. A rename is atomic.
//   - Whatever else was written reaches the disk in any order, a sector at a time, or not at all.
package vfs
