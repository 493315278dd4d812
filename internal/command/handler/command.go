package handler

import "github.com/sorreldb/sorrel/internal/command/spec"

// Command is the one declaration of a command or subcommand.
type Command struct {
	spec.Spec
	// Run is the handler. A command with subcommands needs one only if it is valid without any.
	Run func(*Call) error
	// Subcommands are named like "client|list".
	Subcommands []Command
	// WholeKeyspace gives a transaction to a command that declares no keys, such as SCAN.
	WholeKeyspace bool
	// AnyKey marks a command that may call Tx.RunAlone though it is not WholeKeyspace. A transaction that has
	// either kind runs alone.
	AnyKey bool
	// Script marks a command that always runs alone, and lets its loop take turns meanwhile. It implies WholeKeyspace.
	Script bool
	// WritesKeys marks a command that changes keys which Redis declares as read-only.
	WritesKeys bool
	// Unqueued marks a command that runs at once between MULTI and EXEC.
	Unqueued bool
	// Element is the position of the field or member that the command looks up, to prefetch it; a negative
	// one counts from the end.
	Element int
	// Offset finds, in a request with three words or more, the byte of a string that it will touch, to prefetch it.
	Offset func(args [][]byte) int
}
