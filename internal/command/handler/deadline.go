package handler

import (
	"math"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// A deadline is the time at which a key or a field expires, in Unix milliseconds.

// TimeForm is one of the ways in which a request states a deadline.
type TimeForm uint8

// The forms, with the options and commands that use each.
const (
	NoTime    TimeForm = iota
	InSeconds          // EX, EXPIRE, TTL
	InMillis           // PX, PEXPIRE, PTTL
	AtSecond           // EXAT, EXPIREAT, EXPIRETIME
	AtMilli            // PXAT, PEXPIREAT, PEXPIRETIME
)

// ParseTimeForm returns the form that an option names, or NoTime.
func ParseTimeForm(option []byte) TimeForm {
	switch {
	case Is(option, "ex"):
		return InSeconds
	case Is(option, "px"):
		return InMillis
	case Is(option, "exat"):
		return AtSecond
	case Is(option, "pxat"):
		return AtMilli
	}
	return NoTime
}

// CountsSeconds is false for a form in milliseconds.
func (f TimeForm) CountsSeconds() bool { return f == InSeconds || f == AtSecond }
func (f TimeForm) isRelative() bool    { return f == InSeconds || f == InMillis }

// Deadline converts a stated time, and fails if that overflows. The result may be past, and even equal to
// keyspace.NoExpiry, so ask Call.IsPast before storing it.
func (f TimeForm) Deadline(n, now int64) (at int64, ok bool) {
	if f.CountsSeconds() {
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

// State is the reverse of Deadline, rounding to the nearest second as keys' times do.
func (f TimeForm) State(at, now int64) int64 {
	if f.isRelative() {
		at = max(at-now, 0)
	}
	if f.CountsSeconds() {
		return int64((uint64(at) + 500) / 1000)
	}
	return at
}

// ErrExpireTime is for a time that is out of range.
func (c *Call) ErrExpireTime() error {
	return Errorf("ERR invalid expire time in '%s' command", c.Name())
}

// PositiveDeadline parses Args[i] as the value of an option such as EX, which must be above zero.
func (c *Call) PositiveDeadline(i int, form TimeForm) (int64, error) {
	n, err := c.Int(i)
	if err != nil {
		return 0, err
	}
	at, ok := form.Deadline(n, c.Tx.Now())
	if n <= 0 || !ok {
		return 0, c.ErrExpireTime()
	}
	return at, nil
}

// IsPast reports whether setting a deadline must delete at once instead.
func (c *Call) IsPast(at int64) bool { return at <= c.Tx.ExpiryNow() }

// ExpiryCondition is a set of the options that make setting a deadline depend on the present one.
type ExpiryCondition uint8

// The conditions.
const (
	IfNoExpiry  ExpiryCondition = 1 << iota // NX
	IfHasExpiry                             // XX
	IfLater                                 // GT
	IfSooner                                // LT
)

// ParseExpiryCondition returns the condition that an option names, or 0.
func ParseExpiryCondition(option []byte) ExpiryCondition {
	switch {
	case Is(option, "nx"):
		return IfNoExpiry
	case Is(option, "xx"):
		return IfHasExpiry
	case Is(option, "gt"):
		return IfLater
	case Is(option, "lt"):
		return IfSooner
	}
	return 0
}

// Allows reports whether next may replace current, where keyspace.NoExpiry is later than any time.
func (cond ExpiryCondition) Allows(current, next int64) bool {
	var met ExpiryCondition
	switch {
	case current == keyspace.NoExpiry:
		met = IfNoExpiry | IfSooner
	case next > current:
		met = IfHasExpiry | IfLater
	case next < current:
		met = IfHasExpiry | IfSooner
	default:
		met = IfHasExpiry
	}
	return cond&^met == 0
}

// What the TTL family replies in place of a time.
const (
	TTLOfLasting = -1
	TTLOfAbsent  = -2
)

// Bind makes a handler of a function that serves a command for each form.
func (f TimeForm) Bind(run func(*Call, TimeForm) error) func(*Call) error {
	return func(c *Call) error { return run(c, f) }
}
