package command

import (
	"bytes"
	"math"
	"strings"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

// The commands that take FIELDS have three grammars between them, each with its own errors.

const (
	errFieldsMisplaced  replyError = "ERR Mandatory argument FIELDS is missing or not at the right position"
	errFieldsRepeated   replyError = "ERR FIELDS keyword specified multiple times"
	errFieldsMissing    replyError = "ERR missing FIELDS argument"
	errFieldsUnfinished replyError = "ERR FIELDS requires at least numfields and one field argument"
	errFieldsTooFew     replyError = "ERR wrong number of arguments"
)

func errUnknownArgument(arg []byte) error {
	return errorf("ERR unknown argument: %s", bytes.TrimRight(excerpt(arg, len(arg)), "\r\n"))
}

// namedFields parses a request that has nothing but FIELDS after its key.
func (c *Call) namedFields() ([][]byte, error) {
	if !is(c.Args[2], "fields") {
		return nil, errFieldsMisplaced
	}
	switch n, ok := number.ParseInt(c.Args[3]); {
	case !ok || n < 1:
		return nil, replyError("ERR Number of fields must be a positive integer")
	case n != int64(len(c.Args)-4):
		return nil, replyError("ERR The `numfields` parameter must match the number of arguments")
	}
	return c.Args[4:], nil
}

// countedFields parses the count at Args[i], and returns the arguments that it covers at stride for each field.
func (c *Call) countedFields(i, stride int, errCount replyError) ([][]byte, error) {
	switch n, ok := number.ParseInt(c.Args[i]); {
	case !ok || n < 1 || n > math.MaxInt32:
		return nil, errCount
	case n > int64((len(c.Args)-i-1)/stride):
		return nil, errFieldsTooFew
	default:
		return c.Args[i+1:][:int(n)*stride], nil
	}
}

// fieldDeadline parses Args[i] as the time at which fields are to expire.
func (c *Call) fieldDeadline(i int, form timeForm) (int64, error) {
	n, err := c.Int(i)
	if err != nil {
		return 0, err
	}
	if n < 0 {
		return 0, replyError("ERR invalid expire time, must be >= 0")
	}
	at, ok := form.deadline(n, c.Tx.Now())
	if c.Tx.Replaying() {
		at = min(at, hash.MaxDeadline) // Valkey allows later ones
	}
	if !ok || at > hash.MaxDeadline {
		return 0, errExpireTime(c)
	}
	return at, nil
}

// hexpireOptions parses what follows the time in the HEXPIRE family, in any order.
func (c *Call) hexpireOptions() (names [][]byte, all expiryCondition, err error) {
	for i := 3; i < len(c.Args); i++ {
		switch condition := parseExpiryCondition(c.Args[i]); {
		case condition != 0:
			all |= condition
		case !is(c.Args[i], "fields"):
			return nil, 0, errUnknownArgument(c.Args[i])
		case names != nil:
			return nil, 0, errFieldsRepeated
		case i+2 >= len(c.Args):
			return nil, 0, errFieldsUnfinished
		default:
			if names, err = c.countedFields(i+1, 1, "ERR Parameter `numFields` should be greater than 0"); err != nil {
				return nil, 0, err
			}
			i += 1 + len(names)
		}
	}
	switch {
	case names == nil:
		err = errFieldsMissing
	case all&(all-1) != 0:
		err = replyError("ERR Multiple condition flags specified")
	}
	return names, all, err
}

// fieldGrammar tells HGETEX from HSETEX. Its value is the number of arguments for each field.
type fieldGrammar int

const (
	forHgetex fieldGrammar = 1 + iota
	forHsetex
)

// untimedOption returns the option that stands in the place of a time.
func (g fieldGrammar) untimedOption() string {
	if g == forHgetex {
		return "persist"
	}
	return "keepttl"
}

// fieldOptions is what follows the key in HGETEX and HSETEX, in any order.
type fieldOptions struct {
	fields        [][]byte // in HSETEX, each with its value
	form          timeForm
	at            int64
	untimed       bool // PERSIST or KEEPTTL
	ifAll, ifNone bool // FXX, FNX
}

func (o *fieldOptions) statesExpiry() bool { return o.form != noTime || o.untimed }

// fieldOptions need not check that FIELDS came: the other options are too few to satisfy the arity.
func (c *Call) fieldOptions(grammar fieldGrammar) (o fieldOptions, err error) {
	for i := 2; i < len(c.Args) && err == nil; i++ {
		option, isLast := c.Args[i], i+1 == len(c.Args)
		switch form := parseTimeForm(option); {
		case is(option, "fields"):
			if o.fields != nil {
				return o, errFieldsRepeated
			}
			if isLast {
				return o, errArity(c.Name())
			}
			o.fields, err = c.countedFields(i+1, int(grammar), "ERR invalid number of fields")
			i += 1 + len(o.fields)
		case form != noTime || is(option, grammar.untimedOption()):
			switch {
			case o.statesExpiry():
				err = errorf("ERR Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", strings.ToUpper(grammar.untimedOption()))
			case form == noTime:
				o.untimed = true
			case isLast:
				err = replyError("ERR missing expire time")
			default:
				i++
				o.form = form
				o.at, err = c.fieldDeadline(i, form)
			}
		case grammar != forHsetex || !is(option, "fxx") && !is(option, "fnx"):
			err = errUnknownArgument(option)
		case o.ifAll || o.ifNone:
			err = replyError("ERR Only one of FXX or FNX arguments can be specified")
		default:
			o.ifAll, o.ifNone = is(option, "fxx"), is(option, "fnx")
		}
	}
	return o, err
}
