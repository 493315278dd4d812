package command

import (
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

const (
	errTimeoutNotFloat replyError = "ERR timeout is not a float or out of range"
	errTimeoutNegative replyError = "ERR timeout is negative"
	errTimeoutTooLong  replyError = "ERR timeout is out of range"
	errPopNumKeys      replyError = "ERR numkeys should be greater than 0"
	errPopCount        replyError = "ERR count should be greater than 0"
)

// popper is the part of a popping command that acts on the key that was chosen. It is a small value, not a
// closure, so that a command that finds an element allocates nothing.
type popper interface {
	// pop takes from e, which exists and is of the right kind, states its Effect and replies. If the client
	// had to wait, it runs inside the command that filled the key, and c has no Args.
	pop(c *Call, e *engine.Entry) error
}

// popFirst pops from the first of the call's keys that exists, or replies with a null array.
func popFirst[P popper](c *Call, kind keyspace.Kind, p P) error {
	e, err := c.firstExisting(kind)
	switch {
	case err != nil:
		return err
	case e == nil:
		c.Reply.NullArray()
		return nil
	}
	return p.pop(c, e)
}

// popOrBlock pops from the first of the call's keys that exists, or waits until one holds a value of the kind.
func popOrBlock[P popper](c *Call, kind keyspace.Kind, timeout time.Duration, p P) error {
	e, err := c.firstExisting(kind)
	switch {
	case err != nil:
		return err
	case e == nil:
		return c.block(wait{kind: kind, sources: len(c.Keys), timeout: timeout, take: func(c *Call, i int) error {
			return p.pop(c, c.Tx.Write(&c.Keys[i]))
		}})
	}
	return p.pop(c, e)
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

// timeout parses Args[i] as seconds to wait, rounded up to a millisecond. 0 means for ever.
func (c *Call) timeout(i int) (time.Duration, error) {
	seconds, ok := number.ParseFloat(c.Args[i])
	if !ok {
		// Redis reads a long double, which can be too large or too small for a float64.
		x, ok := number.ParseExtended(c.Args[i])
		if !ok {
			return 0, errTimeoutNotFloat
		}
		seconds = float64(x.Sign()) * math.SmallestNonzeroFloat64
		if x.Cmp(number.ExtendedFromInt(1)) > 0 || x.Cmp(number.ExtendedFromInt(-1)) < 0 {
			seconds = math.Inf(x.Sign())
		}
	}
	const longestMillis = math.MaxInt64 / int64(time.Millisecond)
	switch millis := math.Ceil(seconds * 1000); {
	case seconds < -0.001:
		return 0, errTimeoutNegative
	case millis >= float64(math.MaxInt64-c.Tx.Now()):
		return 0, errTimeoutTooLong
	default:
		return time.Duration(min(max(int64(millis), 0), longestMillis)) * time.Millisecond, nil
	}
}

// multiPop parses "numkeys key... where [COUNT count]", which starts at Args[at], for LMPOP and its
// relatives. where is one of two lower-case words; fromBack reports the second. The keys are the call's Keys.
func (c *Call) multiPop(at int, front, back string) (fromBack bool, count int64, err error) {
	keys, err := atLeast(1, c.Args[at], errPopNumKeys)
	if err != nil {
		return false, 0, err
	}
	if keys >= int64(len(c.Args)-at-1) {
		return false, 0, errSyntax
	}
	rest := c.Args[at+1+int(keys):]
	if fromBack = is(rest[0], back); !fromBack && !is(rest[0], front) {
		return false, 0, errSyntax
	}
	if count, rest = 1, rest[1:]; len(rest) >= 2 && is(rest[0], "count") {
		if count, err = atLeast(1, rest[1], errPopCount); err != nil {
			return false, 0, err
		}
		rest = rest[2:]
	}
	if len(rest) > 0 {
		return false, 0, errSyntax
	}
	return fromBack, count, nil
}
