package command

import (
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// transaction is what a client has queued since MULTI. Its parts are carved from blocks, so queueing never copies
// what is there, and a reused one allocates nothing.
type transaction struct {
	// next is the first command that has not been run, and last the last one queued.
	next, last *queued
	count      int
	bytes      int        // of memory
	flags      spec.Flags // that some command has
	lacking    spec.Flags // that some command lacks
	anyKey     bool
	flushes    bool
	reach      reach // in a cluster
	doomed     bool  // a command was refused
	// starved means that a command has found no memory. Later writes are then refused: one may delete what it was to copy.
	starved bool

	// These are set when EXEC has gone on off the loop.
	parked  *engine.Parked
	replied []byte

	commandBlock []queued
	argBlock     [][]byte
	keyBlock     []engine.Key
	byteBlock    []byte
	allKeys      []engine.Key
}

type queued struct {
	command *row
	args    [][]byte
	keys    []engine.Key
	next    *queued
}

const (
	blockItems = 64
	blockBytes = 4096
	// queuedBytes and argBytes are the memory that a queued command and an argument take, beside their text.
	queuedBytes = 64
	argBytes    = 24
)

// carve takes n items from the end of a block, and starts another block if it must.
func carve[T any](block *[]T, n, blockSize int) []T {
	if n > blockSize {
		return make([]T, n)
	}
	if cap(*block)-len(*block) < n {
		*block = make([]T, 0, blockSize)
	}
	at := len(*block)
	*block = (*block)[:at+n]
	return (*block)[at : at+n : at+n]
}

func (t *transaction) keep(text []byte) []byte {
	kept := carve(&t.byteBlock, len(text), blockBytes)
	piecewise.Copy(kept, text)
	t.bytes += argBytes + len(text)
	return kept
}

func (t *transaction) add(c *Call) {
	q := &carve(&t.commandBlock, 1, blockItems)[0]
	q.command, q.args, q.keys = c.command, carve(&t.argBlock, len(c.Args), blockItems), carve(&t.keyBlock, len(c.Keys), blockItems)
	for i, arg := range c.Args {
		q.args[i] = t.keep(arg)
	}
	// Every key is claimed for writing: halfway through, it would be too late to learn that one has expired fields.
	for i := range c.Keys {
		q.keys[i] = engine.Key{Name: t.keep(c.Keys[i].Name), Hash: c.Keys[i].Hash, Write: true}
	}
	if t.last == nil {
		t.next = q
	} else {
		t.last.next = q
	}
	t.last, t.count, t.bytes = q, t.count+1, t.bytes+queuedBytes
	t.flags, t.lacking = t.flags|c.command.Flags, t.lacking|^c.command.Flags
	if c.executor.routes && !c.Client.watch.Tripped() { // as in Redis, what will never run is not routed again
		t.reach.include(c.command, c.Args, c.Keys)
		t.flushes = t.flushes || c.command.Name == "flushall" || c.command.Name == "flushdb"
	}
	t.anyKey = t.anyKey || c.command.AnyKey || c.command.WholeKeyspace
}

// keys returns all that EXEC must hold.
func (t *transaction) keys(watch *engine.Watch) []engine.Key {
	t.allKeys = watch.AppendKeys(t.allKeys[:0])
	for q := t.next; q != nil; q = q.next {
		t.allKeys = append(t.allKeys, q.keys...)
	}
	return t.allKeys
}

// reset readies the transaction for another client.
func (t *transaction) reset() {
	clear(t.commandBlock)
	clear(t.argBlock)
	clear(t.keyBlock)
	if clear(t.allKeys); cap(t.allKeys) > blockItems {
		t.allKeys = nil
	}
	*t = transaction{
		commandBlock: t.commandBlock[:0], argBlock: t.argBlock[:0], keyBlock: t.keyBlock[:0], byteBlock: t.byteBlock[:0], allKeys: t.allKeys[:0],
	}
}

// enqueue adds the call to its client's transaction, and returns errAnswered if it could.
func (c *Call) enqueue() error {
	if c.command.Flags&spec.DenyOOM != 0 {
		if err := c.executor.makeRoom(); err != nil {
			return err
		}
	}
	t := c.Client.transaction
	if c.Client.lastCommand = c.command; !t.doomed {
		t.add(c)
	}
	if int64(t.bytes) > c.Config().ClientQueryBufferLimit {
		c.Instance().logger.Warn("Closed a client whose transaction passed client-query-buffer-limit", "addr", c.Client.Addr, "bytes", t.bytes)
		c.Instance().QueryLimitDrops.Add(1)
		return ErrHangUp
	}
	c.Reply.Queued()
	return errAnswered
}
