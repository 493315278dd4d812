// Package image writes and reads whole keyspaces: Sorrel's snapshots, and the files that Redis leaves behind.
//
// A snapshot is an RDB file that Redis can load. Auxiliary fields, which Redis skips, cut it into chunks:
//
//	header  sorrel-format  (sorrel-chunk  records)...  sorrel-end  0xff  CRC-64
//
// A chunk is whole records, and is verified before any of it is decoded. Chunks depend on nothing outside themselves,
// so they are written in any order and loaded on all cores. The last holds the Facts. docs/formats.md has the bytes.
//
// Any other RDB file is read from start to end, and verified by its CRC-64.
//
// The package opens no file for writing: the caller creates, syncs and renames.
package image
