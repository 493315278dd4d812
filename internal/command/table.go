package command

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/spec"
)

// Declarations returns every command.
func Declarations() []Command {
	return slices.Concat(
		stringCommands(),
		assignCommands(),
		substringCommands(),
		digestCommands(),
		lcsCommands(),
		counterCommands(),
		listCommands(),
		sortCommands(),
		setCommands(),
		setSampleCommands(),
		setAlgebraCommands(),
		hashReadCommands(),
		hashWriteCommands(),
		hashElementCommands(),
		hashExpiryCommands(),
		sortedSetCommands(),
		keyCommands(),
		expiryCommands(),
		scanCommands(),
		objectCommands(),
		databaseCommands(),
		connectionCommands(),
		configCommands(),
		catalogCommands(),
		infoCommands(),
		clientCommands(),
		slowlogCommands(),
		processCommands(),
	)
}

// table is a server's commands.
type table struct {
	top *index
	// all holds the commands and subcommands, by id.
	all []*Command
}

func newTable() *table {
	t := &table{}
	t.top = t.add(Declarations())
	return t
}

func (t *table) add(commands []Command) *index {
	x := &index{slots: make([]*Command, indexSlots(len(commands)))}
	for i := range commands {
		c := &commands[i]
		c.id, t.all = len(t.all), append(t.all, c)
		c.word = c.Name[strings.IndexByte(c.Name, '|')+1:]
		c.needsTx = c.WholeKeyspace || c.HasKeys()
		c.onCollection = slices.Contains([]spec.Group{spec.Hash, spec.List, spec.Set, spec.SortedSet}, c.Group)
		c.constant = c.Flags&spec.Fast != 0 || c.Complexity == "O(1)"
		if len(c.Keys) == 1 && c.HasKeys() && c.Keys[0].Form == spec.Range && c.Keys[0].Keyword == "" {
			c.keyRun = &c.Keys[0]
		}
		if c.Subcommands != nil {
			c.children = t.add(c.Subcommands)
		}
		x.add(c)
	}
	return x
}

// find returns the command or subcommand that a request names. For an unknown subcommand it returns nil.
func (t *table) find(args [][]byte) *Command {
	c := t.top.find(args[0])
	if c != nil && c.children != nil && len(args) > 1 {
		return c.children.find(args[1])
	}
	return c
}

// index finds a command by its word, in any case. A Go map would need the word lowered and fully hashed
// first, which takes longer than a GET.
type index struct {
	slots []*Command // open addressing, at most a quarter full
}

func indexSlots(commands int) int {
	n := 4
	for n < 4*commands {
		n *= 2
	}
	return n
}

func (x *index) home(word []byte) int {
	n := len(word)
	sample := uint32(word[0]) | uint32(word[n/3])<<8 | uint32(word[2*n/3])<<16 | uint32(word[n-1])<<24
	return int((sample|0x20202020+uint32(n))*0x9e3779b1>>16) & (len(x.slots) - 1)
}

func (x *index) add(c *Command) {
	i := x.home([]byte(c.word))
	for x.slots[i] != nil {
		i = (i + 1) & (len(x.slots) - 1)
	}
	x.slots[i] = c
}

func (x *index) find(word []byte) *Command {
	if len(word) == 0 {
		return nil
	}
	for i := x.home(word); ; i = (i + 1) & (len(x.slots) - 1) {
		if c := x.slots[i]; c == nil || is(word, c.word) {
			return c
		}
	}
}
