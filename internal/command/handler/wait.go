package handler

import (
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

const (
	errTimeoutNotFloat Error = "ERR timeout is not a float or out of range"
	errTimeoutNegative Error = "ERR timeout is negative"
	errTimeoutTooLong  Error = "ERR timeout is out of range"
)

// Wait describes what a blocking command waits for.
type Wait struct {
	Kind keyspace.Kind
	// The first Sources of the call's Keys are waited on. If there is a key after them, Take writes to it.
	Sources int
	Timeout time.Duration // 0 means for ever
	// ReadyAt and NeedsKeys are for a command that asks more of a key than its kind. See engine.Waiter.
	NeedsKeys bool
	ReadyAt   func(e *engine.Entry, i int) int64
	// Take serves the call from Keys[i], which holds a value of the kind. It runs inside the command that
	// made it so, on a copy of the call, and must not use the original's Args. It must state its Effect.
	Take func(c *Call, i int) error
}

// Timeout parses Args[i] as seconds to wait, rounded up to a millisecond. 0 means for ever.
func (c *Call) Timeout(i int) (time.Duration, error) {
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
	switch millis := math.Ceil(seconds * 1000); {
	case seconds < -0.001:
		return 0, errTimeoutNegative
	case millis >= float64(math.MaxInt64-c.Tx.Now()):
		return 0, errTimeoutTooLong
	default:
		return MillisToWait(max(int64(millis), 0)), nil
	}
}

// TimeoutMillis parses Args[i] as milliseconds to wait. 0 means for ever.
func (c *Call) TimeoutMillis(i int) (time.Duration, error) {
	switch millis, err := c.Int(i); {
	case err != nil:
		return 0, Error("ERR timeout is not an integer or out of range")
	case millis < 0:
		return 0, errTimeoutNegative
	case millis > math.MaxInt64-c.Tx.Now():
		return 0, errTimeoutTooLong
	default:
		return MillisToWait(millis), nil
	}
}

// MillisToWait converts milliseconds, of which there may be more than a Duration holds.
func MillisToWait(millis int64) time.Duration {
	return time.Duration(min(millis, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}
