package hashcmd

import (
	"bytes"
	"math"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

// The commands that take FIELDS have three grammars between them, each with its own errors.

const (
	errFieldsMisplaced  handler.Error = "ERR Mandatory argument FIELDS is missing or not at the right position"
	errFieldsRepeated   handler.Error = "ERR FIELDS keyword specified multiple times"
	errFieldsMissing    handler.Error = "ERR missing FIELDS argument"
	errFieldsUnfinished handler.Error = "ERR FIELDS requires at least numfields and one field argument"
	errFieldsTooFew     handler.Error = "ERR wrong number of arguments"
)

func errUnknownArgument(arg []byte) error {
	return handler.Errorf("ERR unknown argument: %s", bytes.TrimRight(handler.UntilZero(arg), "\r\n"))
}

// namedFields parses a request that has nothing but FIELDS after its key.
func namedFields(c *handler.Call) ([][]byte, error) {
	if !handler.Is(c.Args[2], "fields") {
		return nil, errFieldsMisplaced
	}
	switch n, ok := number.ParseInt(c.Args[3]); {
	case !ok || n < 1:
		return nil, handler.Error("ERR Number of fields must be a positive integer")
	case n != int64(len(c.Args)-4):
		return nil, handler.Error("ERR The `numfields` parameter must match the number of arguments")
	}
	return c.Args[4:], nil
}

// countedFields parses the count at Args[i], and returns the arguments that it covers at stride for each field.
func countedFields(c *handler.Call, i, stride int, errCount handler.Error) ([][]byte, error) {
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
func fieldDeadline(c *handler.Call, i int, form handler.TimeForm) (int64, error) {
	n, err := c.Int(i)
	if err != nil {
		return 0, err
	}
	if n < 0 {
		return 0, handler.Error("ERR invalid expire time, must be >= 0")
	}
	at, ok := form.Deadline(n, c.Tx.Now())
	if c.Tx.Replaying() {
		at = min(at, hash.MaxDeadline) // Valkey allows later ones
	}
	if !ok || at > hash.MaxDeadline {
		return 0, c.ErrExpireTime()
	}
	return at, nil
}

// hexpireOptions parses what follows the time in the HEXPIRE family, in any order.
func hexpireOptions(c *handler.Call) (names [][]byte, all handler.ExpiryCondition, err error) {
	for i := 3; i < len(c.Args); i++ {
		switch condition := handler.ParseExpiryCondition(c.Args[i]); {
		case condition != 0:
			all |= condition
		case !handler.Is(c.Args[i], "fields"):
			return nil, 0, errUnknownArgument(c.Args[i])
		case names != nil:
			return nil, 0, errFieldsRepeated
		case i+2 >= len(c.Args):
			return nil, 0, errFieldsUnfinished
		default:
			if names, err = countedFields(c, i+1, 1, "ERR Parameter `numFields` should be greater than 0"); err != nil {
				return nil, 0, err
			}
			i += 1 + len(names)
		}
	}
	switch {
	case names == nil:
		err = errFieldsMissing
	case all&(all-1) != 0:
		err = handler.Error("ERR Multiple condition flags specified")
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

// parseFieldOptions is what follows the key in HGETEX and HSETEX, in any order.
type fieldOptions struct {
	fields        [][]byte // in HSETEX, each with its value
	form          handler.TimeForm
	at            int64
	untimed       bool // PERSIST or KEEPTTL
	ifAll, ifNone bool // FXX, FNX
}

func (o *fieldOptions) statesExpiry() bool { return o.form != handler.NoTime || o.untimed }

// parseFieldOptions need not check that FIELDS came: the other options are too few to satisfy the arity.
func parseFieldOptions(c *handler.Call, grammar fieldGrammar) (o fieldOptions, err error) {
	for i := 2; i < len(c.Args) && err == nil; i++ {
		option, isLast := c.Args[i], i+1 == len(c.Args)
		switch form := handler.ParseTimeForm(option); {
		case handler.Is(option, "fields"):
			if o.fields != nil {
				return o, errFieldsRepeated
			}
			if isLast {
				return o, handler.ErrArity(c.Name())
			}
			o.fields, err = countedFields(c, i+1, int(grammar), "ERR invalid number of fields")
			i += 1 + len(o.fields)
		case form != handler.NoTime || handler.Is(option, grammar.untimedOption()):
			switch {
			case o.statesExpiry():
				err = handler.Errorf("ERR Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", strings.ToUpper(grammar.untimedOption()))
			case form == handler.NoTime:
				o.untimed = true
			case isLast:
				err = handler.Error("ERR missing expire time")
			default:
				i++
				o.form = form
				o.at, err = fieldDeadline(c, i, form)
			}
		case grammar != forHsetex || !handler.Is(option, "fxx") && !handler.Is(option, "fnx"):
			err = errUnknownArgument(option)
		case o.ifAll || o.ifNone:
			err = handler.Error("ERR Only one of FXX or FNX arguments can be specified")
		default:
			o.ifAll, o.ifNone = handler.Is(option, "fxx"), handler.Is(option, "fnx")
		}
	}
	return o, err
}
