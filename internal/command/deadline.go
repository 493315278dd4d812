package command

import (
	"math"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// A deadline is the time at which a key or a field expires, in Unix milliseconds.

// timeForm is one of the ways in which a request states a deadline.
type timeForm uint8

const (
	noTime    timeForm = iota
	inSeconds          // EX, EXPIRE, TTL
	inMillis           // PX, PEXPIRE, PTTL
	atSecond           // EXAT, EXPIREAT, EXPIRETIME
	atMilli            // PXAT, PEXPIREAT, PEXPIRETIME
)

// parseTimeForm returns the form that an option names, or noTime.
func parseTimeForm(option []byte) timeForm {
	switch {
	case is(option, "ex"):
		return inSeconds
	case is(option, "px"):
		return inMillis
	case is(option, "exat"):
		return atSecond
	case is(option, "pxat"):
		return atMilli
	}
	return noTime
}

func (f timeForm) countsSeconds() bool { return f == inSeconds || f == atSecond }
func (f timeForm) isRelative() bool    { return f == inSeconds || f == inMillis }

// deadline converts a stated time, and fails if that overflows. The result may be past, and even equal to
// keyspace.NoExpiry, so ask Call.isPast before storing it.
func (f timeForm) deadline(n, now int64) (at int64, ok bool) {
	if f.countsSeconds() {
		if n > math.MaxInt64/1000 || n < math.MinInt64/1000 {
			return 0, false
		}
		n *= 1000
	}
	if f.isRelative() {
		return n + now, n <= math.MaxInt64-now
	}
	return n, true
}

// state is the reverse of deadline, rounding to the nearest second as keys' times do.
func (f timeForm) state(at, now int64) int64 {
	if f.isRelative() {
		at = max(at-now, 0)
	}
	if f.countsSeconds() {
		return int64((uint64(at) + 500) / 1000)
	}
	return at
}

func errExpireTime(c *Call) error { return errorf("ERR invalid expire time in '%s' command", c.Name()) }

// positiveDeadline parses Args[i] as the value of an option such as EX, which must be above zero.
func (c *Call) positiveDeadline(i int, form timeForm) (int64, error) {
	n, err := c.Int(i)
	if err != nil {
		return 0, err
	}
	at, ok := form.deadline(n, c.Tx.Now())
	if n <= 0 || !ok {
		return 0, errExpireTime(c)
	}
	return at, nil
}

// isPast reports whether setting a deadline must delete at once instead.
func (c *Call) isPast(at int64) bool { return at <= c.Tx.ExpiryNow() }

// expiryCondition is a set of the options that make setting a deadline depend on the present one.
type expiryCondition uint8

const (
	ifNoExpiry  expiryCondition = 1 << iota // NX
	ifHasExpiry                             // XX
	ifLater                                 // GT
	ifSooner                                // LT
)

// parseExpiryCondition returns the condition that an option names, or 0.
func parseExpiryCondition(option []byte) expiryCondition {
	switch {
	case is(option, "nx"):
		return ifNoExpiry
	case is(option, "xx"):
		return ifHasExpiry
	case is(option, "gt"):
		return ifLater
	case is(option, "lt"):
		return ifSooner
	}
	return 0
}

// allows reports whether next may replace current, where keyspace.NoExpiry is later than any time.
func (cond expiryCondition) allows(current, next int64) bool {
	var met expiryCondition
	switch {
	case current == keyspace.NoExpiry:
		met = ifNoExpiry | ifSooner
	case next > current:
		met = ifHasExpiry | ifLater
	case next < current:
		met = ifHasExpiry | ifSooner
	default:
		met = ifHasExpiry
	}
	return cond&^met == 0
}
