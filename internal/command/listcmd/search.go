package listcmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/list"
)

const (
	errListRankZero handler.Error = "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
		"or use negative to start from the end of the list"
	errListCountNegative  handler.Error = "ERR COUNT can't be negative"
	errListMaxLenNegative handler.Error = "ERR MAXLEN can't be negative"
)

// listSearch finds one element after another that equals a given one.
type listSearch struct {
	from    list.End
	element []byte
	maxLen  int64 // of the stretch that is searched, or 0 for all
}

// each passes the index of each match to found, until that returns false. It announces its work as it goes,
// so that an early match in a long list is found on the loop.
func (s listSearch) each(c *handler.Call, l *list.List, found func(index int) bool) error {
	const stepElements, bytesPerStep, bytesPerMatch = 256, 8, 64
	r, length := l.Read(s.from, 0), l.Len()
	limit := length
	if s.maxLen > 0 {
		limit = int(min(s.maxLen, int64(length)))
	}
	for passed := 0; passed < limit; {
		read, matched := r.Find(s.element, min(stepElements, limit-passed))
		if err := c.Tx.AffordBytes(read*(bytesPerStep+len(s.element)/4) + bytesPerMatch); err != nil {
			return err
		}
		passed += read
		index := passed - 1
		if s.from == list.Back {
			index = length - passed
		}
		if matched && !found(index) {
			break
		}
	}
	return nil
}

// signedCount parses Args[i] as a number of matches, which are counted from the back if it is negative.
func signedCount(c *handler.Call, i int) (from list.End, count int64, err error) {
	switch count, err = c.Int(i); {
	case count == math.MinInt64 && c.Tx.Replaying(): // Redis 7.2 allows it
		return list.Back, math.MaxInt64, nil
	case count == math.MinInt64:
		return 0, 0, handler.ErrMagnitude
	case count < 0:
		return list.Back, -count, nil
	}
	return list.Front, count, err
}

type lposOptions struct {
	listSearch
	rank, count int64
	counted     bool
}

func parseLposOptions(c *handler.Call) (o lposOptions, err error) {
	o.element, o.rank = c.Args[2], 1
	for i := 3; i < len(c.Args) && err == nil; i += 2 {
		switch option := c.Args[i]; {
		case i+1 == len(c.Args):
			err = handler.ErrSyntax
		case handler.Is(option, "rank"):
			if o.from, o.rank, err = signedCount(c, i+1); err == nil && o.rank == 0 {
				err = errListRankZero
			}
		case handler.Is(option, "count"):
			o.counted = true
			o.count, err = handler.AtLeast(0, c.Args[i+1], errListCountNegative)
		case handler.Is(option, "maxlen"):
			o.maxLen, err = handler.AtLeast(0, c.Args[i+1], errListMaxLenNegative)
		default:
			err = handler.ErrSyntax
		}
	}
	return o, err
}

func lpos(c *handler.Call) error {
	o, err := parseLposOptions(c)
	if err != nil {
		return err
	}
	e, err := c.Read(0, keyspace.List)
	if err != nil {
		return err
	}
	start, replied := c.Reply.Mark(), 0
	if e.Exists() {
		l := openList(c, e)
		err = o.each(c, l, func(index int) bool {
			if o.rank--; o.rank > 0 {
				return true
			}
			c.Reply.Count(index)
			replied++
			return o.counted && int64(replied) != o.count
		})
	}
	if o.counted {
		c.Reply.InsertAt(start, func() { c.Reply.Array(replied) })
	} else if replied == 0 {
		c.Reply.Null()
	}
	return err
}

func linsert(c *handler.Call) error {
	side, err := listEnd(c, 2, "before", "after")
	if err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.List)
	if err != nil {
		return err
	}
	if !e.Exists() {
		c.Reply.Count(0)
		return nil
	}
	l, pivot := openList(c, e), -1
	err = listSearch{element: c.Args[3]}.each(c, l, func(index int) bool {
		pivot = index
		return false
	})
	if err != nil {
		return err
	}
	if pivot < 0 {
		l.Reserve(c.Args[4]) // OBJECT ENCODING changes in Redis even so
		c.Reply.Count(-1)
		return nil
	}
	l.Insert(pivot, side, c.Args[4])
	c.Reply.Count(l.Len())
	e.Changed("linsert")
	return nil
}

func lrem(c *handler.Call) error {
	from, limit, err := signedCount(c, 2)
	if err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.List)
	if err != nil {
		return err
	}
	if !e.Exists() {
		c.Reply.Count(0)
		return nil
	}
	l := openList(c, e)
	matches, first, last := int64(0), l.Len(), 0
	err = listSearch{from: from, element: c.Args[3]}.each(c, l, func(index int) bool {
		matches, first, last = matches+1, min(first, index), max(last, index)
		return matches != limit
	})
	if err != nil {
		return err
	}
	if matches > 0 {
		l.RemoveEqual(c.Args[3], first, last-first+1)
		e.Changed("lrem")
	}
	c.Reply.Int(matches)
	return nil
}
