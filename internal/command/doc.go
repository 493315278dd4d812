// Package command runs commands, and has the handlers of those that concern the server and not its data. The others are
// in a package for each family, written against package handler, which has every handler's contract.
//
// An Instance is what a server's commands share, a Client is a connection, and an Executor runs batches of their
// requests, each as a Call. Read in this order:
//
//	executor.go       queues a batch, and finds and prefetches its keys
//	run.go            the path of every command
//	admission.go      every check before a handler, in order
//	observe.go        what follows a handler, for tracking, HOTKEYS and MONITOR
//	off_loop.go       runs a request again that a loop has abandoned
//	blocked.go        a command that waits for a key
//	nested.go         a command inside another, for transaction.go and scripts_host.go
//	replay.go         the journal's commands; applier.go has a primary's, and importer.go another group's
//
// Most other files are named for the command whose handlers they have.
package command
