package command

import (
	"errors"
	"fmt"
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
)

// streamBatch is a part of a primary's stream, parsed. Its arguments and keys are in an Executor's lists.
type streamBatch struct {
	table     *table
	databases int
	units     []streamUnit
	commands  []streamCommand
	// last is the command that the stream had last, which is known to be fit for it.
	last *row

	// When a unit has come in part, the rest is measured as it comes, so that it is parsed only once more.
	partial, inMulti bool
	measured         int
	framer           resp.Framer
}

// streamUnit is what takes effect at once: a command, a transaction, or a request of the protocol's own.
type streamUnit struct {
	first, end       int // its commands
	firstKey, keyEnd int
	// byteEnd and db are the stream's after it.
	byteEnd, db int
	ackWanted   bool
}

type streamCommand struct {
	command                                *row
	db, firstArg, argEnd, firstKey, keyEnd int
}

// mayBeWhole reports whether it is worth parsing input: it starts with a whole unit, or a malformed one.
func (b *streamBatch) mayBeWhole(input []byte) bool {
	for b.partial {
		rest := input[b.measured:]
		size, err := b.framer.Measure(rest, math.MaxInt32)
		if size == 0 && err == nil {
			return false
		}
		if args, _ := resp.Split(rest[:min(size, len("*1\r\n$5\r\nmulti\r\n"))], nil); len(args) == 1 {
			b.inMulti = handler.Is(args[0], "multi") || b.inMulti && !handler.Is(args[0], "exec")
		}
		if b.measured += size; !b.inMulti || err != nil {
			b.partial, b.inMulti, b.measured, b.framer = false, false, 0, resp.Framer{}
		}
	}
	return len(input) > 0
}

// fill parses units until the batch is full. An error concerns the next: it is a Retry if that needs a stronger mode.
func (b *streamBatch) fill(x *Executor, input []byte, db int, mode engine.Mode) error {
	if b.units, b.commands = b.units[:0], b.commands[:0]; cap(b.commands) > maxLoopArgs {
		b.commands = nil
	}
	for at := 0; at < len(input) && len(b.units) < batchSize && len(x.keys) < batchSize; {
		b.units = append(b.units, streamUnit{first: len(b.commands), firstKey: len(x.keys), byteEnd: at, db: db})
		u := &b.units[len(b.units)-1]
		needs, err := b.parse(x, u, input)
		if err == nil && needs > mode {
			err = &engine.Retry{Mode: needs}
		}
		if err != nil {
			if b.units = b.units[:len(b.units)-1]; errors.Is(err, errPartial) {
				b.partial, err = at == 0, nil
			}
			return err
		}
		if b.findKeys(x, u); mode != engine.Short {
			break
		}
		at, db = u.byteEnd, u.db
	}
	return nil
}

const errPartial handler.Error = "the rest has yet to come"

// parse reads one unit, from its byteEnd, and returns the mode that it needs.
func (b *streamBatch) parse(x *Executor, u *streamUnit, input []byte) (needs engine.Mode, err error) {
	start, firstArg := u.byteEnd, len(x.args)
	for inMulti := false; ; {
		all, size := resp.Split(input[u.byteEnd:], x.args)
		args := all[len(x.args):]
		if size == 0 {
			if size, err = measureUnusual(input[u.byteEnd:]); err != nil {
				return 0, err
			}
		}
		u.byteEnd += size
		switch command := b.table.find(args); {
		case len(args) == 0:
		case command == nil:
			return 0, fmt.Errorf("cannot apply %.64q: Sorrel has no such command", args[0])
		case !command.AcceptsCount(len(args)):
			return 0, fmt.Errorf("cannot apply %s: %w", command.Name, handler.ErrArity(command.Name))
		case command == b.last || command.isReplicated():
			b.commands = append(b.commands, streamCommand{command: command, db: u.db, firstArg: len(x.args), argEnd: len(all)})
			if x.args, b.last = all, command; command.AnyKey || command.WholeKeyspace || command.Script {
				needs = engine.Alone
			}
		default:
			if inMulti, err = u.control(command, args, inMulti); err != nil {
				return 0, err
			}
		}
		if u.db >= b.databases {
			return 0, fmt.Errorf("cannot apply select %d: the databases setting is %d", u.db, b.databases)
		}
		if !inMulti {
			break
		}
	}
	if u.end = len(b.commands); u.byteEnd-start > engine.ShortBytes || len(x.args)-firstArg > maxLoopArgs {
		needs = max(needs, engine.Long)
	}
	return needs, nil
}

// measureUnusual explains input that is no whole array. Only an empty line is allowed, which is a sign of life.
func measureUnusual(input []byte) (size int, err error) {
	if len(input) > 0 && input[0] == '\n' {
		return 1, nil
	}
	var framer resp.Framer
	if size, err = framer.Measure(input, math.MaxInt32); size == 0 && err == nil {
		return 0, errPartial
	}
	return 0, fmt.Errorf("the primary has sent %.32q where a command should be", input)
}

// isReplicated reports whether a primary has reason to send the command. It may not manage the replica.
func (c *row) isReplicated() bool {
	return c.Flags&mayWrite != 0 && c.Name != "migrate" || c.Name == "script|load" || c.Name == "script|flush"
}

// control takes a request that is about the stream, and reports whether a transaction is open after it.
func (u *streamUnit) control(command *row, args [][]byte, inMulti bool) (bool, error) {
	switch name := command.Name; {
	case name == "multi" && !inMulti, name == "exec" && inMulti:
		return !inMulti, nil
	case name == "replconf":
		u.ackWanted = u.ackWanted || len(args) > 1 && handler.Is(args[1], "getack")
	case name == "select":
		db, ok := number.ParseInt(args[1])
		if !ok || db < 0 || db > math.MaxInt32 {
			return false, fmt.Errorf("cannot apply select %.32q", args[1])
		}
		u.db = int(db)
	case name != "ping":
		return false, fmt.Errorf("cannot apply %s: it has no place here in a primary's stream", name)
	}
	return inMulti, nil
}

// findKeys starts to prefetch a unit's keys. As in EXEC, they are all claimed for writing.
func (b *streamBatch) findKeys(x *Executor, u *streamUnit) {
	for i := u.first; i < u.end; i++ {
		q := &b.commands[i]
		if q.firstKey = len(x.keys); q.command.needsTx {
			x.findKeys(q.command, q.db, x.args[q.firstArg:q.argEnd])
		}
		q.keyEnd = len(x.keys)
	}
	u.keyEnd = len(x.keys)
	for i := u.firstKey; i < u.keyEnd; i++ {
		x.keys[i].Write = true
	}
}
