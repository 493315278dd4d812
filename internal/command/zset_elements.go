package command

import (
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

func zscan(c *Call) error {
	return scanElements(c, keyspace.SortedSet, func(e *engine.Entry) zsetElements { return zsetElements{zset.Open(e), true} })
}

func zrandmember(c *Call) error {
	return sampleElements(c, keyspace.SortedSet, "withscores", func(e *engine.Entry) zsetElements { return zsetElements{zset.Open(e), false} })
}

// zsetElements implements elements.
type zsetElements struct {
	set zset.Set
	// scanning gives scores as ZSCAN does: as strings even in RESP3, and to 17 digits from the large form.
	scanning bool
}

func (z zsetElements) size() int                    { return z.set.Len() }
func (z zsetElements) large() (members.Table, bool) { return z.set.Table() }
func (z zsetElements) skip(from place, n int) place { return z.set.Skip(from, n) }

func (z zsetElements) name(at place, buf *packed.Buffer) []byte {
	member, _ := z.set.At(at, buf)
	return member
}

func (z zsetElements) write(c *Call, at place, withScore bool) error {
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
