package stringcmd

import (
	"cmp"
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

const errCrossedBounds handler.Error = "ERR LBOUND can't be greater than UBOUND"

// increxOptions is the options of INCREX. Each may come once.
type increxOptions struct {
	byInt                      int64
	byFloat                    number.Extended
	hasIncrement, isFloat      bool
	saturate, persist, onlyNew bool // the last is ENX
	form                       handler.TimeForm
	// These are the places of values in the request, or 0.
	lowerArg, upperArg, timeArg int
}

func increx(c *handler.Call) error {
	o := increxOptions{byInt: 1}
	if err := o.parse(c); err != nil {
		return err
	}
	if o.isFloat {
		return o.addFloat(c)
	}
	return o.addInt(c)
}

func (o *increxOptions) parse(c *handler.Call) error {
	for i := 2; i < len(c.Args); i++ {
		switch option := c.Args[i]; {
		case handler.Is(option, "saturate") && !o.saturate:
			o.saturate = true
		case handler.Is(option, "enx") && !o.onlyNew && !o.persist:
			o.onlyNew = true
		case handler.Is(option, "persist") && !o.onlyNew && !o.persist && o.form == handler.NoTime:
			o.persist = true
		case i+1 == len(c.Args):
			return handler.ErrSyntax
		default:
			i++
			if err := o.parseValued(c, option, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// parseValued parses an option whose value is Args[i].
func (o *increxOptions) parseValued(c *handler.Call, option []byte, i int) (err error) {
	switch form := handler.ParseTimeForm(option); {
	case form != handler.NoTime && o.form == handler.NoTime && !o.persist:
		o.form, o.timeArg = form, i
	case handler.Is(option, "lbound") && o.lowerArg == 0:
		o.lowerArg = i
	case handler.Is(option, "ubound") && o.upperArg == 0:
		o.upperArg = i
	case handler.Is(option, "byint") && !o.hasIncrement:
		o.hasIncrement = true
		o.byInt, err = intOperand(c, i, "Increment", 0)
	case handler.Is(option, "byfloat") && !o.hasIncrement:
		o.hasIncrement, o.isFloat = true, true
		if o.byFloat, err = floatOperand(c, i, "Increment", number.Extended{}); o.byFloat.IsInf() {
			err = handler.Error("ERR BYFLOAT increment cannot be Infinity")
		}
	default:
		err = handler.ErrSyntax
	}
	return err
}

// intOperand parses Args[i], or returns absent if i is 0.
func intOperand(c *handler.Call, i int, name string, absent int64) (int64, error) {
	if i == 0 {
		return absent, nil
	}
	if n, ok := number.ParseInt(c.Args[i]); ok {
		return n, nil
	}
	return absent, handler.Errorf("ERR %s is not an integer or out of range", name)
}

// floatOperand is intOperand for a floating-point number.
func floatOperand(c *handler.Call, i int, name string, absent number.Extended) (number.Extended, error) {
	if i == 0 {
		return absent, nil
	}
	if x, ok := number.ParseExtended(c.Args[i]); ok {
		return x, nil
	}
	return absent, handler.Errorf("ERR %s is not a valid float", name)
}

// deadline returns the time that the options state, or keyspace.NoExpiry.
func (o *increxOptions) deadline(c *handler.Call) (int64, error) {
	switch {
	case o.form != handler.NoTime:
		return c.PositiveDeadline(o.timeArg, o.form)
	case o.onlyNew:
		return 0, handler.Error("ERR ENX flag requires an expiration")
	}
	return keyspace.NoExpiry, nil
}

func (o *increxOptions) addInt(c *handler.Call) error {
	lower, lowerErr := intOperand(c, o.lowerArg, "LBOUND", math.MinInt64)
	upper, upperErr := intOperand(c, o.upperArg, "UBOUND", math.MaxInt64)
	at, timeErr := o.deadline(c)
	if err := cmp.Or(lowerErr, upperErr, checkBounds(cmp.Compare(lower, upper)), timeErr); err != nil {
		return err
	}
	e, old, err := intCounter(c)
	if err != nil {
		return err
	}
	sum := old + o.byInt
	overflowed := sum < old != (o.byInt < 0)
	switch {
	case !o.saturate && (overflowed || sum < lower || sum > upper):
		replyIntChange(c, old, 0)
		return nil
	case overflowed && o.byInt > 0:
		sum = upper
	case overflowed:
		sum = lower
	default:
		sum = min(max(sum, lower), upper)
	}
	applied := sum - old
	if applied < 0 != (sum < old) {
		return handler.Error("ERR applied increment would overflow")
	}
	var digits [number.MaxIntLen]byte
	o.store(c, e, keyspace.String, number.AppendInt(digits[:0], sum), at)
	replyIntChange(c, sum, applied)
	return nil
}

func (o *increxOptions) addFloat(c *handler.Call) error {
	lower, lowerErr := floatOperand(c, o.lowerArg, "LBOUND", number.MaxExtended().Neg())
	upper, upperErr := floatOperand(c, o.upperArg, "UBOUND", number.MaxExtended())
	at, timeErr := o.deadline(c)
	if err := cmp.Or(lowerErr, upperErr, checkBounds(lower.Cmp(upper)), timeErr); err != nil {
		return err
	}
	e, old, err := floatCounter(c)
	if err != nil {
		return err
	}
	if old.IsInf() {
		return handler.Error("ERR value cannot be Infinity")
	}
	sum := old.Add(o.byFloat)
	below, above := sum.Cmp(lower) < 0, sum.Cmp(upper) > 0
	switch {
	case !o.saturate && (sum.IsInf() || below || above):
		replyFloatChange(c, old, number.Extended{})
		return nil
	case below:
		sum = lower
	case above:
		sum = upper
	}
	applied := sum.Add(old.Neg())
	if !applied.IsFinite() {
		return handler.Error("ERR applied increment would be Infinity")
	}
	var digits [handler.UsualFloatLen]byte
	text := sum.Append(digits[:0])
	o.store(c, e, keyspace.FloatString, text, at)
	replyFloatChange(c, sum, applied)
	return nil
}

// checkBounds is given the order of the lower bound and the upper.
func checkBounds(order int) error {
	if order > 0 {
		return errCrossedBounds
	}
	return nil
}

// store gives the counter its new value, and the expiry that the options ask for.
func (o *increxOptions) store(c *handler.Call, e *engine.Entry, kind keyspace.Kind, text []byte, at int64) {
	expires := at != keyspace.NoExpiry && (!o.onlyNew || e.ExpireAt() == keyspace.NoExpiry)
	if expires && c.IsPast(at) {
		c.DropKey(e)
		return
	}
	if e.Update(kind, text, e.ExpireAt()); o.isFloat {
		e.Changed("incrbyfloat")
	} else {
		e.Changed("incrby")
	}
	switch effect := c.Tx.Effect("SET").Arg(e.Name()).Arg(text); {
	case expires:
		e.SetExpireAt(at)
		e.Changed("expire")
		effect.Word("PXAT").Int(at)
	case o.persist:
		handler.PersistKey(e)
	default:
		effect.Word("KEEPTTL")
	}
}

func replyIntChange(c *handler.Call, result, applied int64) {
	c.Reply.Array(2)
	c.Reply.Int(result)
	c.Reply.Int(applied)
}

func replyFloatChange(c *handler.Call, result, applied number.Extended) {
	var digits [handler.UsualFloatLen]byte
	c.Reply.Array(2)
	c.Reply.DoubleText(result.Append(digits[:0]))
	c.Reply.DoubleText(applied.Append(digits[:0]))
}
