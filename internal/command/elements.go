package command

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// place names an element of a hash, set or sorted set. In the large form it is the element's entry. In a compact
// form it is whatever the type finds handy, such as an offset, with the first element at 0.
type place = mem.Ref

// elements is a hash, set or sorted set, as scanning and sampling see it. It is used as a type parameter, so
// that passing one allocates nothing.
type elements interface {
	size() int
	// large returns the table, if the value is in the large form.
	large() (members.Table, bool)
	// skip returns the place n elements further on in a compact form, which may be its end.
	skip(from place, n int) place
	name(at place, buf *packed.Buffer) []byte
	// write replies with an element's name, and then with its value or score if asked to. It announces the bytes.
	write(c *Call, at place, withValue bool) error
}

// scanElements is HSCAN, SSCAN and ZSCAN. open is called only if the key exists.
func scanElements[E elements](c *Call, kind keyspace.Kind, open func(*engine.Entry) E) error {
	cursor, err := c.cursor(2)
	if err != nil {
		return err
	}
	e, err := c.Read(0, kind)
	if err != nil {
		return err
	}
	start := c.Reply.Mark()
	if !e.Exists() {
		c.replyScanned(start, 0, 0)
		return nil
	}
	extra := scanPlain
	if kind == keyspace.Hash {
		extra = scanWithNoValues
	}
	o, err := c.scanOptions(3, extra)
	if err != nil {
		return err
	}
	var buf packed.Buffer
	all, withValues, written := open(e), kind != keyspace.Set && !o.noValues, 0
	cursor, err = walkElements(c, all, cursor, o.count, func(at place) error {
		if matched, err := c.matches(o.pattern, all.name(at, &buf)); !matched {
			return err
		}
		if written++; withValues {
			written++
		}
		return all.write(c, at, withValues)
	})
	c.replyScanned(start, cursor, written)
	return err
}

// walkElements visits about count elements from a cursor onwards, or all of a compact form.
func walkElements[E elements](c *Call, all E, cursor uint64, count int, visit func(place) error) (uint64, error) {
	t, large := all.large()
	if !large {
		if err := c.Tx.Afford(all.size()); err != nil {
			return 0, err
		}
		return 0, drawDistinct(all, all.size(), visit)
	}
	var room [64]place
	batch := room[:0]
	for {
		batch, cursor = t.Scan(cursor, count, batch[:0])
		if err := c.Tx.Afford(len(batch) + 1); err != nil {
			return 0, err
		}
		for _, at := range batch {
			if err := visit(at); err != nil {
				return 0, err
			}
		}
		if count -= len(batch); count <= 0 || cursor == 0 {
			return cursor, nil
		}
	}
}
