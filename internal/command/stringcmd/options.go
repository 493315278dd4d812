package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

// stringFlags is a set of the options of SET, MSETEX and GETEX.
type stringFlags uint8

const (
	onlyIfAbsent  stringFlags = 1 << iota // NX
	onlyIfPresent                         // XX
	withGet
	withKeepTTL
	withPersist
	withTest // IFEQ and its relatives
	withTime // EX and its relatives, which all three commands take
)

// stringOptions is those options as a request gives them. One may be repeated, and then its last value counts.
type stringOptions struct {
	flags stringFlags
	form  handler.TimeForm
	test  stringTest
	// timeArg and testArg are the places of the two values in the request.
	timeArg, testArg int
}

func (o *stringOptions) has(flags stringFlags) bool { return o.flags&flags != 0 }

// parse checks the syntax of args[first:], but not yet their values.
func (o *stringOptions) parse(args [][]byte, first int, allowed stringFlags) error {
	for i := first; i < len(args); i++ {
		flag, excludes := o.parseOne(args[i], i+1)
		if flag&(withTime|withTest) != 0 {
			i++
		}
		if flag&(allowed|withTime) == 0 || o.has(excludes) || i == len(args) {
			return handler.ErrSyntax
		}
		o.flags |= flag
	}
	return nil
}

// parseOne returns an option's flag, or 0 if it is unknown, and the flags that may not come before it.
func (o *stringOptions) parseOne(option []byte, next int) (flag, excludes stringFlags) {
	if form := handler.ParseTimeForm(option); form != handler.NoTime {
		if excludes = withKeepTTL | withPersist; form != o.form {
			excludes |= withTime
		}
		o.form, o.timeArg = form, next
		return withTime, excludes
	}
	switch {
	case handler.Is(option, "nx"):
		return onlyIfAbsent, onlyIfPresent
	case handler.Is(option, "xx"):
		return onlyIfPresent, onlyIfAbsent
	case handler.Is(option, "get"):
		return withGet, 0
	case handler.Is(option, "keepttl"):
		return withKeepTTL, withTime
	case handler.Is(option, "persist"):
		return withPersist, withTime
	}
	if test := parseStringTest(option); test != noTest {
		// Redis refuses NX and XX before a test, but not after it.
		if excludes = onlyIfAbsent | onlyIfPresent; test != o.test {
			excludes |= withTest
		}
		o.test, o.testArg = test, next
		return withTest, excludes
	}
	return 0, 0
}

// deadline returns the time that the options state, or keyspace.NoExpiry.
func (o *stringOptions) deadline(c *handler.Call) (int64, error) {
	if o.form == handler.NoTime {
		return keyspace.NoExpiry, nil
	}
	return c.PositiveDeadline(o.timeArg, o.form)
}

// admits reports whether NX and XX let a key be written.
func (o *stringOptions) admits(exists bool) bool {
	if exists {
		return !o.has(onlyIfAbsent)
	}
	return !o.has(onlyIfPresent)
}
