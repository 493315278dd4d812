package command

import (
	"github.com/sorreldb/sorrel/internal/number"
)

// is reports whether an argument is a lower-case word, in any case.
func is(arg []byte, word string) bool {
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
		return 0, errNotInteger
	}
	return n, nil
}

// atLeast parses an integer with a lower bound. Whatever is wrong with it, the error is the one given.
func atLeast(least int64, arg []byte, otherwise replyError) (int64, error) {
	n, ok := number.ParseInt(arg)
	if !ok || n < least {
		return 0, otherwise
	}
	return n, nil
}
