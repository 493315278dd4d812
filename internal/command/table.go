package command

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

// row is a command or a subcommand in a server's table: its declaration, and what is derived from that.
type row struct {
	Command
	id int
	// A loop takes from leastArgs to spareArgs more than that.
	leastArgs    int
	spareArgs    uint
	word         string // the name, without that of a parent
	onCollection bool
	needsTx      bool
	// unusual sends every call through Call.screen.
	unusual bool
	// onShardChannels means that it is routed by the channels that it names.
	onShardChannels bool
	constant        bool          // its time does not grow with the data
	keyRun          *spec.KeySpec // set if this is its only key spec, has fixed positions, and says truly whether they are written
	parent          *row
	children        *index
}

// writes reports whether the command may change a key of a request.
func (c *row) writes(use spec.KeyUse) bool { return use.Flags&spec.RO == 0 || c.WritesKeys }

// table is a server's commands.
type table struct {
	top *index
	// all holds the commands and subcommands, by id.
	all []*row
}

func newTable() *table {
	t := &table{}
	t.top = t.add(Declarations(), nil)
	return t
}

func (t *table) add(commands []Command, parent *row) *index {
	x := &index{slots: make([]indexSlot, indexSlots(len(commands)))}
	for i := range commands {
		c := &row{Command: commands[i], parent: parent}
		c.id, t.all = len(t.all), append(t.all, c)
		c.word = c.Name[strings.IndexByte(c.Name, '|')+1:]
		if c.leastArgs = c.Arity; c.Arity < 0 {
			c.leastArgs, c.spareArgs = -c.Arity, uint(maxLoopArgs+c.Arity)
		}
		c.WholeKeyspace = c.WholeKeyspace || c.Script
		c.needsTx = c.WholeKeyspace || c.HasKeys()
		c.unusual, c.onShardChannels = c.Script, c.Name == "spublish" || c.Name == "ssubscribe"
		c.onCollection = slices.Contains([]spec.Group{spec.Hash, spec.List, spec.Set, spec.SortedSet, spec.Geo}, c.Group)
		c.constant = c.Flags&spec.Fast != 0 || c.Complexity == "O(1)" || c.Name == "exec" // whose commands are timed themselves
		if len(c.Keys) == 1 && c.HasKeys() && c.Keys[0].Form == spec.Range && c.Keys[0].Keyword == "" && !c.WritesKeys {
			c.keyRun = &c.Keys[0]
		}
		if c.Subcommands != nil {
			c.children = t.add(c.Subcommands, c)
		}
		x.add(c)
	}
	return x
}

// byID returns nil for noCommand.
func (t *table) byID(id int32) *row {
	if uint(id) < uint(len(t.all)) {
		return t.all[id]
	}
	return nil
}

// find returns the command or subcommand that a request names. It returns nil if there is none.
func (t *table) find(args [][]byte) *row {
	if len(args) == 0 {
		return nil
	}
	c := t.top.find(args[0])
	if c != nil && c.children != nil && len(args) > 1 {
		return c.children.find(args[1])
	}
	return c
}

func (t *table) errUnknown(args [][]byte) error {
	const limit = 128
	if parent := t.top.find(args[0]); parent != nil {
		return handler.Errorf("ERR unknown subcommand '%s'. Try %s HELP.", handler.Excerpt(args[1], limit), bytes.ToUpper(args[0]))
	}
	if len(args) == 1 {
		return handler.Errorf("ERR unknown command '%s'", handler.Excerpt(args[0], limit))
	}
	var listed []byte
	for _, arg := range args[1:] {
		if len(listed) >= limit {
			break
		}
		listed = fmt.Appendf(listed, "'%s' ", handler.Excerpt(arg, limit-len(listed)))
	}
	return handler.Errorf("ERR unknown command '%s', with args beginning with: %s", handler.Excerpt(args[0], limit), listed)
}
