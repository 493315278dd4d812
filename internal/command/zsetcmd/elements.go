package zsetcmd

import (
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/command/elements"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

func zscan(c *handler.Call) error {
	return elements.Scan(c, keyspace.SortedSet, func(e *engine.Entry) zsetElements { return zsetElements{zset.Open(e), true} })
}

func zrandmember(c *handler.Call) error {
	return elements.Sample(c, keyspace.SortedSet, "withscores", func(e *engine.Entry) zsetElements { return zsetElements{zset.Open(e), false} })
}

// zsetElements implements elements.Collection.
type zsetElements struct {
	set zset.Set
	// scanning gives scores as ZSCAN does: as strings even in RESP3, and to 17 digits from the large form.
	scanning bool
}

func (z zsetElements) Size() int                                      { return z.set.Len() }
func (z zsetElements) Large() (members.Table, bool)                   { return z.set.Table() }
func (z zsetElements) Skip(from elements.Place, n int) elements.Place { return z.set.Skip(from, n) }

func (z zsetElements) Name(at elements.Place, buf *packed.Buffer) []byte {
	member, _ := z.set.At(at, buf)
	return member
}

func (z zsetElements) Write(c *handler.Call, at elements.Place, withScore bool) error {
	var buf packed.Buffer
	member, score := z.set.At(at, &buf)
	if err := c.Tx.AffordBytes(len(member)); err != nil {
		return err
	}
	var digits [number.MaxFloatLen]byte
	switch c.Reply.Bulk(member); {
	case !withScore:
	case !z.scanning:
		c.Reply.Double(score)
	case z.set.IsSmall() || math.IsInf(score, 0):
		c.Reply.Bulk(number.AppendFloat(digits[:0], score))
	default:
		c.Reply.Bulk(strconv.AppendFloat(digits[:0], score, 'g', 17, 64))
	}
	return nil
}
