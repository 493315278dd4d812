package handler

import (
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Call is one run of a command.
type Call struct {
	// Args is the request, with the command's name at 0. It is valid until the handler returns.
	Args [][]byte
	// Keys is the keys that the declaration finds in Args, in order.
	Keys  []engine.Key
	Reply *resp.Writer
	// Tx is nil for a command that has no keys and is not WholeKeyspace, unless it is in a transaction or a script.
	Tx *engine.Tx

	// The rest stays the same from one command to the next.
	Server   Server
	Settings *config.Store
	scratch  []any
}

// Server is all that a command on data may ask of whoever runs it.
type Server interface {
	// Name returns the command's full name, in lower case.
	Name() string
	// Parent returns the command that it is a subcommand of.
	Parent() *Command
	// Block makes the client wait, except in a transaction or a script, where there is nothing to take. The handler
	// must return its result.
	Block(Wait) error
	// LeaveLoop returns an error, which the handler must return, unless it may already take its time. It is for slow
	// work that is not on keys.
	LeaveLoop() error
	// OffLoop reports whether the command keeps no loop waiting, or is a script's and has nowhere else to go.
	OffLoop() bool
	// Nested reports whether the command is part of a transaction or a script, and Scripted whether of a script.
	Nested() bool
	Scripted() bool
	// Routed reports whether a cluster's rules apply to it.
	Routed() bool
	// MayReadAnyKey reports whether its user may, through this command.
	MayReadAnyKey() bool
	// Grant reports whether there is memory for a reply of some size.
	Grant(bytes int) bool
}

// Config returns the current settings.
func (c *Call) Config() *config.Values { return c.Settings.Current() }

// Name returns the command's full name, in lower case.
func (c *Call) Name() string { return c.Server.Name() }

// Read looks up Keys[i] in order to read a value of a kind.
func (c *Call) Read(i int, kind keyspace.Kind) (*engine.Entry, error) {
	e := c.Tx.Read(&c.Keys[i])
	return e, e.Expect(kind)
}

// Write looks up Keys[i] in order to change or create a value of a kind.
func (c *Call) Write(i int, kind keyspace.Kind) (*engine.Entry, error) {
	e := c.Tx.Write(&c.Keys[i])
	return e, e.Expect(kind)
}

// Scratch returns a T that is the handler's until it returns, as the last one left it. Allocating it would be most of
// the time of a small command.
func Scratch[T any](c *Call) *T {
	for _, kept := range c.scratch {
		if room, ok := kept.(*T); ok {
			return room
		}
	}
	room := new(T)
	c.scratch = append(c.scratch, room)
	return room
}
