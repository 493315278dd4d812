package command

import (
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/resp"
)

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
	// Script marks a command that always runs alone, and calls Breathe. It implies WholeKeyspace.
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

	// The rest is derived by newTable.
	id int
	// A loop takes from leastArgs to spareArgs more than that.
	leastArgs    int
	spareArgs    uint
	word         string // the name, without that of a parent
	onCollection bool
	needsTx      bool
	// unusual sends every call through Executor.prepare.
	unusual bool
	// onShardChannels means that it is routed by the channels that it names.
	onShardChannels bool
	constant        bool          // its time does not grow with the data
	keyRun          *spec.KeySpec // set if this is its only key spec, has fixed positions, and says truly whether they are written
	children        *index
}

// writes reports whether the command may change a key of a request.
func (c *Command) writes(use spec.KeyUse) bool { return use.Flags&spec.RO == 0 || c.WritesKeys }

// Call is one run of a command.
type Call struct {
	// Args is the request, with the command's name at 0. It is valid until the handler returns.
	Args [][]byte
	// Keys is the keys that the declaration finds in Args, in order.
	Keys   []engine.Key
	Reply  *resp.Writer
	Client *Client
	// Tx is nil for a command that has no keys and is not WholeKeyspace, unless it is Nested.
	Tx *engine.Tx

	command  *Command // nil if there is no such command
	executor *Executor
	offLoop  bool
	remote   bool // admitted to wait for another server
	shown    bool // to the monitors
	depth    int  // of nesting
}

// Instance returns the server that runs the command.
func (c *Call) Instance() *Instance { return c.Client.instance }

// Config returns the current settings.
func (c *Call) Config() *config.Values { return c.Client.instance.config.Current() }

// Name returns the command's full name, in lower case.
func (c *Call) Name() string { return c.command.Name }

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
