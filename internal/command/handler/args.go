package handler

import (
	"math"

	"github.com/sorreldb/sorrel/internal/number"
)

// Is reports whether an argument is a lower-case word, in any case.
func Is(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, c := range arg {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}

// Int parses Args[i] as an integer.
func (c *Call) Int(i int) (int64, error) {
	n, ok := number.ParseInt(c.Args[i])
	if !ok {
		return 0, ErrNotInteger
	}
	return n, nil
}

// AtLeast parses an integer with a lower bound. Whatever is wrong with it, the error is the one given.
func AtLeast(least int64, arg []byte, otherwise Error) (int64, error) {
	n, ok := number.ParseInt(arg)
	if !ok || n < least {
		return 0, otherwise
	}
	return n, nil
}

// Between parses an integer with bounds. Whatever is wrong with it, the error is the one given.
func Between(least, most int64, arg []byte, otherwise Error) (int64, error) {
	n, ok := number.ParseInt(arg)
	if !ok || n < least || n > most {
		return 0, otherwise
	}
	return n, nil
}

// Database parses Args[i] as the number of a database.
func (c *Call) Database(i int) (int, error) {
	n, err := c.Int(i)
	switch {
	case err != nil:
		return 0, err
	case !FitsInt32(n):
		return 0, errNotInt32
	case !c.HasDatabase(n):
		return 0, ErrNoSuchDB
	}
	return int(n), nil
}

// HasDatabase reports whether a database exists. A cluster has only the first.
func (c *Call) HasDatabase(n int64) bool {
	return n >= 0 && n < int64(c.Config().Databases) && (n == 0 || !c.Server.Routed())
}

// FitsInt32 reports whether Redis would take n as the number of a database.
func FitsInt32(n int64) bool { return n >= math.MinInt32 && n <= math.MaxInt32 }

const errNotInt32 Error = "ERR value is out of range, value must between -2147483648 and 2147483647"

// UsualFloatLen is room for a printed counter of everyday size. A longer one goes to Go's heap.
const UsualFloatLen = 64
