package elements

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Place names an element of a hash, set or sorted set. In the large form it is the element's entry. In a compact
// form it is whatever the type finds handy, such as an offset, with the first element at 0.
type Place = mem.Ref

// Collection is a hash, set or sorted set, as scanning and sampling see it. It is used as a type parameter, so
// that passing one allocates nothing.
type Collection interface {
	Size() int
	// Large returns the table, if the value is in the large form.
	Large() (members.Table, bool)
	// Skip returns the place n elements further on in a compact form, which may be its end.
	Skip(from Place, n int) Place
	Name(at Place, buf *packed.Buffer) []byte
	// Write replies with an element's name, and then with its value or score if asked to. It announces the bytes.
	Write(c *handler.Call, at Place, withValue bool) error
}

// Scan is HSCAN, SSCAN and ZSCAN. open is called only if the key exists.
func Scan[E Collection](c *handler.Call, kind keyspace.Kind, open func(*engine.Entry) E) error {
	cursor, err := c.Cursor(2)
	if err != nil {
		return err
	}
	e, err := c.Read(0, kind)
	if err != nil {
		return err
	}
	start := c.Reply.Mark()
	if !e.Exists() {
		c.ReplyScanned(start, 0, 0)
		return nil
	}
	extra := handler.ScanPlain
	if kind == keyspace.Hash {
		extra = handler.ScanWithNoValues
	}
	o, err := c.ScanOptions(3, extra)
	if err != nil {
		return err
	}
	all, withValues, written := open(e), kind != keyspace.Set && !o.NoValues, 0
	cursor, err = walk(c, all, cursor, o.Count, func(at Place) error {
		if o.Pattern.Filters {
			// Passing the buffer through a type parameter moves it to the heap.
			if matched, err := c.Matches(o.Pattern, all.Name(at, handler.Scratch[packed.Buffer](c))); !matched {
				return err
			}
		}
		if written++; withValues {
			written++
		}
		return all.Write(c, at, withValues)
	})
	c.ReplyScanned(start, cursor, written)
	return err
}

// walk visits about count elements from a cursor onwards, or all of a compact form.
func walk[E Collection](c *handler.Call, all E, cursor uint64, count int, visit func(Place) error) (uint64, error) {
	t, large := all.Large()
	if !large {
		if err := c.Tx.Afford(all.Size()); err != nil {
			return 0, err
		}
		return 0, DrawDistinct(all, all.Size(), visit)
	}
	var room [64]Place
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
