package handler

import (
	"bytes"
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
)

// ScanExtra is the option that a scanning command takes besides MATCH and COUNT.
type ScanExtra uint8

// The extras.
const (
	ScanPlain ScanExtra = iota
	ScanWithType
	ScanWithNoValues
)

// ScanOptions is what follows the cursor in SCAN, HSCAN, SSCAN and ZSCAN.
type ScanOptions struct {
	Count    int
	Pattern  NamePattern
	TypeName []byte
	HasType  bool
	NoValues bool
}

// Cursor parses Args[i] as the cursor of a scan. Unlike an integer it may have a plus sign and leading zeros.
func (c *Call) Cursor(i int) (uint64, error) {
	if n, ok := number.ParseInt(c.Args[i]); ok && n >= 0 {
		return uint64(n), nil
	}
	digits := bytes.TrimLeft(UntilZero(c.Args[i]), " \t\n\v\f\r")
	digits, negative := bytes.CutPrefix(digits, []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	cursor, err := strconv.ParseUint(string(digits), 10, 64)
	if n, notInteger := c.Int(i); err != nil || notInteger == nil && n < 0 {
		return 0, Error("ERR invalid cursor")
	}
	if negative { // only in a spelling that is no integer, such as "-0", and then it wraps
		return -cursor, nil
	}
	return cursor, nil
}

// ScanOptions parses the arguments from Args[first] on.
func (c *Call) ScanOptions(first int, extra ScanExtra) (ScanOptions, error) {
	const defaultCount = 10
	o := ScanOptions{Count: defaultCount}
	for i := first; i < len(c.Args); i++ {
		switch option, hasValue := c.Args[i], i+1 < len(c.Args); {
		case Is(option, "count") && hasValue:
			i++
			n, err := c.Int(i)
			if err != nil {
				return o, err
			}
			if n < 1 {
				return o, ErrSyntax
			}
			o.Count = int(min(n, math.MaxInt32))
		case Is(option, "match") && hasValue:
			i++
			o.Pattern = PatternOf(c.Args[i])
		case Is(option, "type") && hasValue && extra == ScanWithType:
			i++
			o.TypeName, o.HasType = c.Args[i], true
		case Is(option, "novalues"):
			if o.NoValues = true; extra != ScanWithNoValues {
				return o, Error("ERR NOVALUES option can only be used in HSCAN")
			}
		default:
			return o, ErrSyntax
		}
	}
	return o, nil
}

// NamePattern is a glob pattern. The zero value matches everything.
type NamePattern struct {
	Text    []byte
	Filters bool
}

// PatternOf returns the pattern that an argument spells.
func PatternOf(text []byte) NamePattern { return NamePattern{text, string(text) != "*"} }

// Matches reports whether a name fits a pattern. It announces the work, so it may return a *Retry.
func (c *Call) Matches(p NamePattern, name []byte) (bool, error) {
	if !p.Filters {
		return true, nil
	}
	if err := c.Tx.AffordBytes(int(min(int64(len(p.Text))*int64(len(name)), math.MaxInt32))); err != nil {
		return false, err
	}
	return glob.Match(p.Text, name), nil
}

// ReplyScanned makes a scan's reply of the elements that were written since start.
func (c *Call) ReplyScanned(start resp.Mark, cursor uint64, elements int) {
	c.Reply.InsertAt(start, func() {
		c.Reply.Array(2)
		c.Reply.BulkInt(int64(cursor))
		c.Reply.Array(elements)
	})
}
