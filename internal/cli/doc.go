// Package cli is "sorrel cli": redis-cli's everyday flags and output, for Sorrel or Redis.
//
// Run picks one mode from the flags, and each mode has a file. All share a session, which is a connection that can be
// made again with the same login, database and protocol. Completion, hints and help come from the commands'
// declarations, so they need no server.
//
// Whatever a server sent is written to an output, which escapes control characters if it leads to a terminal.
// Only the package's own cursor movements go round that.
package cli
