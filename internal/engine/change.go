package engine

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/number"
)

// Observer hears of every change, while the keys concerned are still locked. Its methods are called from
// many goroutines, must not wait, and must copy what they keep.
type Observer interface {
	// Changed reports one change to one key, by the name of its keyspace event.
	Changed(db int, key []byte, event string)
	// Committed reports the effects of one command, or of one expiry. Running the frames again, in the
	// order of the calls and with nothing expiring, gives the same keyspace.
	Committed(db int, frame *Frame)
}

// Changed reports a change to the key, by the name of its keyspace event. A collection that has become
// empty is deleted here, so the Entry may no longer exist afterwards.
func (e *Entry) Changed(event string) {
	e.tx.changed = true
	e.report(event, true)
}

// report tells of a change. One that a command did not make, such as an expiry, serves no blocked client:
// the transaction may not hold the keys for that, and may yet be abandoned.
func (e *Entry) report(event string, mayServe bool) {
	tx := e.tx
	tx.announce(e.db, e.key.Name, event)
	if !e.Exists() || e.Kind().IsString() {
		return
	}
	if e.Kind().Type().Len(e.Bytes()) == 0 {
		e.Delete()
		tx.announce(e.db, e.key.Name, "del")
		return
	}
	guard := tx.guard(e.key.Hash)
	if t := e.Kind().Perishable(); t != nil {
		e.part().MarkDue(e.key.Hash, e.record, t.Due(e.Bytes()))
	}
	if mayServe && tx.engine.shardOf(e.key.Hash).queueOf(e.db, e.key) != nil {
		tx.ready = append(tx.ready, readyKey{e.db, *e.key})
	}
	unguard(guard)
}

// announce is the one place that every change to a key passes through.
func (tx *Tx) announce(db int, key []byte, event string) {
	tx.worker.counters.Changes++
	if observer := tx.engine.observer; observer != nil {
		observer.Changed(db, key, event)
	}
}

// Frame is a list of commands that take effect together.
type Frame struct {
	data     []byte
	argEnds  []int // in data
	commands []int // where each starts in argEnds
}

const maxKeptFrameBytes = 1 << 20

// Effect states what the command did, for one whose request would not do the same if it ran again later.
// Add the arguments to the result, which is nil, and ignores them, when no one is listening.
func (tx *Tx) Effect(command string) *Frame {
	if tx.engine.observer == nil {
		return nil
	}
	return tx.frame.start().Word(command)
}

func (f *Frame) start() *Frame {
	f.commands = append(f.commands, len(f.argEnds))
	return f
}

func (f *Frame) endArg(data []byte) {
	f.data = data
	f.argEnds = append(f.argEnds, len(data))
}

// Arg adds an argument to the last command.
func (f *Frame) Arg(arg []byte) *Frame {
	if f != nil {
		f.endArg(append(f.data, arg...))
	}
	return f
}

// Args is Arg for each of several.
func (f *Frame) Args(args [][]byte) *Frame {
	for _, arg := range args {
		f.Arg(arg)
	}
	return f
}

// Word is Arg for a Go string.
func (f *Frame) Word(arg string) *Frame {
	if f != nil {
		f.endArg(append(f.data, arg...))
	}
	return f
}

// Int is Arg for an integer.
func (f *Frame) Int(n int64) *Frame {
	if f != nil {
		f.appendInt(n)
	}
	return f
}

func (f *Frame) appendInt(n int64) { f.endArg(number.AppendInt(f.data, n)) }

// Commands yields each command's arguments.
func (f *Frame) Commands() iter.Seq[[][]byte] {
	return func(yield func([][]byte) bool) {
		var args [][]byte
		start, next := 0, 1
		for i, end := range f.argEnds {
			args, start = append(args, f.data[start:end]), end
			if i+1 == len(f.argEnds) || next < len(f.commands) && f.commands[next] == i+1 {
				if !yield(args) {
					return
				}
				args, next = args[:0], next+1
			}
		}
	}
}

func (f *Frame) reset() {
	if cap(f.data) > maxKeptFrameBytes {
		*f = Frame{}
	}
	f.data, f.argEnds, f.commands = f.data[:0], f.argEnds[:0], f.commands[:0]
}

// publish hands the effects so far to the observer.
func (tx *Tx) publish(request [][]byte) {
	if tx.engine.observer == nil {
		return
	}
	if len(tx.frame.commands) == 0 {
		tx.frame.start()
		for _, arg := range request {
			tx.frame.Arg(arg)
		}
	}
	tx.engine.observer.Committed(tx.db, &tx.frame)
	tx.frame.reset()
}
