package command

import (
	"encoding/binary"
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
		bitmapCommands(),
		hyperLogLogCommands(),
		geoCommands(),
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
		streamCommands(),
		keyCommands(),
		dumpCommands(),
		expiryCommands(),
		scanCommands(),
		objectCommands(),
		databaseCommands(),
		transactionCommands(),
		connectionCommands(),
		configCommands(),
		catalogCommands(),
		infoCommands(),
		clientCommands(),
		aclCommands(),
		slowlogCommands(),
		hotKeysCommands(),
		sorrelCommands(),
		latencyCommands(),
		monitorCommands(),
		publishCommands(),
		subscribeCommands(),
		processCommands(),
		persistenceCommands(),
		replicationCommands(),
		debugCommands(),
		clusterCommands(),
		scriptCommands(),
		functionCommands(),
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
	x := &index{slots: make([]indexSlot, indexSlots(len(commands)))}
	for i := range commands {
		c := &commands[i]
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
			c.children = t.add(c.Subcommands)
		}
		x.add(c)
	}
	return x
}

// byID returns nil for noCommand.
func (t *table) byID(id int32) *Command {
	if uint(id) < uint(len(t.all)) {
		return t.all[id]
	}
	return nil
}

// find returns the command or subcommand that a request names. It returns nil if there is none.
func (t *table) find(args [][]byte) *Command {
	if len(args) == 0 {
		return nil
	}
	c := t.top.find(args[0])
	if c != nil && c.children != nil && len(args) > 1 {
		return c.children.find(args[1])
	}
	return c
}

// index finds a command by its word, in any case. A Go map would need the word lowered and fully hashed
// first, which takes longer than a GET.
type index struct {
	slots []indexSlot // open addressing, at most a quarter full
}

type indexSlot struct {
	ends uint64
	// exactLength is the word's length if that and ends tell it from any other, and otherwise 0.
	exactLength int
	command     *Command
}

func indexSlots(commands int) int {
	n := 4
	for n < 4*commands {
		n *= 2
	}
	return n
}

// endsOf returns the first and last four bytes of a word that is not empty, with letters in lower case.
func endsOf(word []byte) uint64 {
	const lower = 0x2020202020202020
	n := len(word)
	if n < 4 {
		return uint64(word[0]) | uint64(word[n/2])<<8 | uint64(word[n-1])<<16 | lower
	}
	return uint64(binary.LittleEndian.Uint32(word)) | uint64(binary.LittleEndian.Uint32(word[n-4:]))<<32 | lower
}

func (x *index) home(ends uint64) int { return int(ends*0x9e3779b97f4a7c15>>48) & (len(x.slots) - 1) }

func (x *index) add(c *Command) {
	slot := indexSlot{ends: endsOf([]byte(c.word)), command: c}
	if len(c.word) <= 8 && !strings.ContainsFunc(c.word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		slot.exactLength = len(c.word)
	}
	i := x.home(slot.ends)
	for x.slots[i].command != nil {
		i = (i + 1) & (len(x.slots) - 1)
	}
	x.slots[i] = slot
}

func (x *index) find(word []byte) *Command {
	if len(word) == 0 {
		return nil
	}
	ends := endsOf(word)
	for i := x.home(ends); ; i = (i + 1) & (len(x.slots) - 1) {
		slot := &x.slots[i]
		if slot.command == nil || slot.ends == ends && (slot.exactLength == len(word) || is(word, slot.command.word)) {
			return slot.command
		}
	}
}
