package handler

import (
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

const errPopCount Error = "ERR count should be greater than 0"

// Popper is the part of a popping command that acts on the key that was chosen. It is a small value, not a
// closure, so that a command that finds an element allocates nothing.
type Popper interface {
	// Pop takes from e, which exists and is of the right kind, states its Effect and replies. If the client
	// had to wait, it runs inside the command that filled the key, and c has no Args.
	Pop(c *Call, e *engine.Entry) error
}

// PopFirst pops from the first of the call's keys that exists, or replies with a null array.
func PopFirst[P Popper](c *Call, kind keyspace.Kind, p P) error {
	e, err := c.firstExisting(kind)
	switch {
	case err != nil:
		return err
	case e == nil:
		c.Reply.NullArray()
		return nil
	}
	return p.Pop(c, e)
}

// PopOrBlock pops from the first of the call's keys that exists, or waits until one holds a value of the kind.
func PopOrBlock[P Popper](c *Call, kind keyspace.Kind, timeout time.Duration, p P) error {
	e, err := c.firstExisting(kind)
	switch {
	case err != nil:
		return err
	case e == nil:
		return c.Server.Block(Wait{Kind: kind, Sources: len(c.Keys), Timeout: timeout, Take: func(c *Call, i int) error {
			return p.Pop(c, c.Tx.Write(&c.Keys[i]))
		}})
	}
	return p.Pop(c, e)
}

// firstExisting returns nil if none of the call's keys exists.
func (c *Call) firstExisting(kind keyspace.Kind) (*engine.Entry, error) {
	for i := range c.Keys {
		if e, err := c.Write(i, kind); err != nil || e.Exists() {
			return e, err
		}
	}
	return nil, nil
}

// MultiPop parses "numkeys key... where [COUNT count]", which starts at Args[at], for LMPOP and its
// relatives. where is one of two lower-case words; fromBack reports the second. The keys are the call's Keys.
func (c *Call) MultiPop(at int, front, back string) (fromBack bool, count int64, err error) {
	keys, err := AtLeast(1, c.Args[at], ErrNumKeys)
	if err != nil {
		return false, 0, err
	}
	if keys >= int64(len(c.Args)-at-1) {
		return false, 0, ErrSyntax
	}
	rest := c.Args[at+1+int(keys):]
	if fromBack = Is(rest[0], back); !fromBack && !Is(rest[0], front) {
		return false, 0, ErrSyntax
	}
	if count, rest = 1, rest[1:]; len(rest) >= 2 && Is(rest[0], "count") {
		if count, err = AtLeast(1, rest[1], errPopCount); err != nil {
			return false, 0, err
		}
		rest = rest[2:]
	}
	if len(rest) > 0 {
		return false, 0, ErrSyntax
	}
	return fromBack, count, nil
}
