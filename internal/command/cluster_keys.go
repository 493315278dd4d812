package command

import (
	"cmp"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/slot"
)

const errSlotRange handler.Error = "ERR Invalid or out of range slot"

func isSlot(n int64) bool { return n >= 0 && n < slot.Count }

// parseSlotRange reads two slots, which may be out of order.
func parseSlotRange(args [][]byte) (slot.Range, error) {
	first, ok1 := number.ParseInt(args[0])
	last, ok2 := number.ParseInt(args[1])
	if !ok1 || !ok2 || !isSlot(first) || !isSlot(last) {
		return slot.Range{}, errSlotRange
	}
	return slot.Range{First: slot.Slot(first), Last: slot.Slot(last)}, nil
}

func clusterKeySlot(c *Call) error {
	c.Reply.Int(int64(slot.Of(c.Args[2])))
	return nil
}

func countKeysInSlot(c *Call) error {
	n, err := c.Int(2)
	if err != nil {
		return err
	}
	if !isSlot(n) {
		return handler.Error("ERR Invalid slot")
	}
	count, err := c.Tx.CountIn(slot.Slot(n))
	c.Reply.Count(count)
	return err
}

func getKeysInSlot(c *Call) error {
	n, err1 := c.Int(2)
	limit, err2 := c.Int(3)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	if !isSlot(n) || limit < 0 {
		return handler.Error("ERR Invalid slot or number of keys")
	}
	start, count, wanted := c.Reply.Mark(), 0, int(min(limit, math.MaxInt))
	list := func(name []byte, _ keyspace.Kind) error {
		if count < wanted {
			c.Reply.Bulk(name)
			count++
		}
		return nil
	}
	cursor, err := c.Tx.ScanSlot(slot.Slot(n), 0, wanted, list)
	for cursor != 0 && count < wanted { // some had expired
		cursor, err = c.Tx.ScanSlot(slot.Slot(n), cursor, wanted-count, list)
	}
	c.Reply.InsertAt(start, func() { c.Reply.Array(count) })
	return err
}

// slotStatsQuery is a range of slots, or all of them in order of size.
type slotStatsQuery struct {
	slot.Range
	// order is 0, or 1 for ascending and -1 for descending.
	order, limit int
}

func (c *Call) slotStatsQuery() (q slotStatsQuery, err error) {
	q.limit = slot.Count
	switch {
	case handler.Is(c.Args[2], "slotsrange") && len(c.Args) == 5:
		if q.Range, err = parseSlotRange(c.Args[3:]); err == nil && q.First > q.Last {
			err = handler.Errorf("ERR Start slot number %d is greater than end slot number %d", q.First, q.Last)
		}
		return q, err
	case !handler.Is(c.Args[2], "orderby"):
		return q, c.ErrSubcommandUse()
	case !handler.Is(c.Args[3], "key-count"):
		return q, handler.Error("ERR Unrecognized sort metric for ORDERBY.")
	}
	q.Last, q.order = slot.Count-1, -1
	for i, limits, orders := 4, 0, 0; i < len(c.Args); i++ {
		switch option := c.Args[i]; {
		case handler.Is(option, "limit") && i+1 < len(c.Args):
			i++
			n, ok := number.ParseInt(c.Args[i])
			if !ok || !isSlot(n-1) {
				return q, handler.Error("ERR Limit has to lie in between 1 and 16384 (maximum number of slots).")
			}
			q.limit, limits = int(n), limits+1
		case handler.Is(option, "asc"):
			q.order, orders = 1, orders+1
		case handler.Is(option, "desc"):
			q.order, orders = -1, orders+1
		default:
			return q, handler.ErrSyntax
		}
		if limits > 1 || orders > 1 {
			return q, handler.Error("ERR Multiple filters of the same type are disallowed.")
		}
	}
	return q, nil
}

func clusterSlotStats(c *Call) error {
	q, err := c.slotStatsQuery()
	if err != nil {
		return err
	}
	listed := slices.Collect(slot.SetOf(q.Range).Intersect(c.Instance().ServedSlots()).All())
	if err := c.Tx.Afford(len(listed)); err != nil {
		return err
	}
	counts := c.Tx.SlotCounts()
	slices.SortStableFunc(listed, func(a, b slot.Slot) int { return q.order * cmp.Compare(counts[a], counts[b]) })
	listed = listed[:min(len(listed), q.limit)]
	c.Reply.Array(len(listed))
	for _, n := range listed {
		c.Reply.Array(2)
		c.Reply.Int(int64(n))
		c.Reply.Map(1)
		c.Reply.IntField("key-count", int64(counts[n]))
	}
	return nil
}
