// Package admin is what "sorrel cluster" does and prints.
//
//	admin.go   what the commands share, and how an operator names a group
//	groups.go  create, add, remove and accept
//	moves.go   rebalance and cancel: from weights to the moves that are wanted
//	watch.go   progress, until the map has settled
//	status.go  the table, and what counts as unhealthy
//
// A command holds no state that matters. It plans against the map as it will be once the wanted moves are done, so the same
// command again finds nothing left to ask for, and only watches.
package admin
