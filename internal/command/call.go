package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
)

// Call is one run of a command, with all that the server knows of it. It is the handler.Server of the Call inside it.
type Call struct {
	handler.Call
	Client *Client

	command  *row      // nil if there is no such command
	executor *Executor // nil while a blocked call is served
	offLoop  bool
	remote   bool // admitted to wait for another server
	shown    bool // to the monitors
	depth    int  // of nesting
}

// onServer adapts a handler that needs more than handler.Server gives.
func onServer(run func(*Call) error) func(*handler.Call) error {
	return func(c *handler.Call) error { return run(c.Server.(*Call)) }
}

// init readies a Call for any number of commands. It must not be moved afterwards.
func (c *Call) init(in *Instance, x *Executor) { c.Server, c.Settings, c.executor = c, in.config, x }

// forget drops all that refers to the last command and its client.
func (c *Call) forget() {
	c.Args, c.Keys, c.Reply, c.Tx, c.Client, c.command = nil, nil, nil, nil, nil, nil
	c.offLoop, c.remote, c.shown = false, false, false
}

// Instance returns the server that runs the command.
func (c *Call) Instance() *Instance { return c.Client.instance }

// Name implements handler.Server.
func (c *Call) Name() string { return c.command.Name }

// Parent implements handler.Server.
func (c *Call) Parent() *handler.Command { return &c.command.parent.Command }

// OffLoop implements handler.Server.
func (c *Call) OffLoop() bool { return c.offLoop }

// Scripted implements handler.Server.
func (c *Call) Scripted() bool { return c.executor.script.inCommand }

// Grant implements handler.Server.
func (c *Call) Grant(bytes int) bool { return c.executor.Grant(bytes) }

// Charge counts work that is on no key against the client's share of its loop, in the bytes of Tx.AffordBytes.
func (c *Call) Charge(bytes int) { c.executor.charged += bytes }

// LeaveLoop returns an error, which the handler must return, unless it already runs off the loop.
// It is for slow work that is not on keys, such as writing a file.
func (c *Call) LeaveLoop() error {
	// Off the loop or not, a transaction must not hold its shards for so long.
	if c.offLoop && (!c.Nested() || c.Tx.Mode() != engine.Short) {
		return nil
	}
	return &engine.Retry{}
}

func argStrings(args [][]byte) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(arg)
	}
	return texts
}
