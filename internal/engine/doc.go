// Package engine decides when a command may touch the keyspace, and is the one path by which it changes it.
//
// A command runs in a Tx, in one of three modes:
//
//   - Short: it holds its keys' shard locks, taken in ascending order, for microseconds.
//   - Long: it marks its keys busy and holds no lock, so it delays only those who need the same keys.
//   - Alone: it has closed the gate, of which everything else holds a share, and may touch any key.
//
// Beginning a Tx never waits for long work. If it would have to, or if the handler finds that it needs a
// stronger mode, the attempt ends in a *Retry, and the caller runs the command again away from its loop.
// A handler may therefore be abandoned at any point before its first change.
//
// Every change is reported to Entry.Changed, which tells all who need to hear of it. A janitor goroutine
// expires keys, frees large values and compacts memory, in small steps under the same rules.
//
// A cluster's node serves only some slots, and can fence any off without closing the gate: see Slots.
//
// Under a memory limit, a writer evicts keys in a transaction of its own before it begins: see MakeRoom.
package engine
