// Package jobs walks a database in the background, for SORREL DELETE, BIGKEYS and PREFIXES.
//
// A Job scans a few keys at a time, in short transactions, and hands those that match to its Task. It does only what its
// user could do with SCAN and the task's command, by the rules of the moment: an Actor stands for that user. A Registry
// limits how many run, and remembers those that have ended of late.
package jobs
