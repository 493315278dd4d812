package handler

import (
	"bytes"
	"fmt"
	"strings"
)

// Error is an error reply, starting with its code.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf formats an Error.
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// The errors that several families have.
const (
	ErrSyntax        Error = "ERR syntax error"
	ErrNotInteger    Error = "ERR value is not an integer or out of range"
	ErrNotFloat      Error = "ERR value is not a valid float"
	ErrNoSuchKey     Error = "ERR no such key"
	ErrNotPositive   Error = "ERR value is out of range, must be positive"
	ErrMagnitude     Error = "ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807"
	ErrLimitNegative Error = "ERR LIMIT can't be negative"
	ErrOverflow      Error = "ERR increment or decrement would overflow"
	ErrNotFinite     Error = "ERR increment would produce NaN or Infinity"
	ErrNumKeys       Error = "ERR numkeys should be greater than 0"
	ErrNoSuchDB      Error = "ERR DB index is out of range"
	ErrReplyTooLarge Error = "ERR the reply would take more memory than maxmemory-clients allows"
)

// ErrArity is for a request with too few arguments, or too many.
func ErrArity(name string) error {
	return Errorf("ERR wrong number of arguments for '%s' command", name)
}

// Excerpt returns an argument as Redis quotes it in an error: up to a zero byte, and at most limit bytes.
func Excerpt(arg []byte, limit int) []byte {
	return UntilZero(arg[:min(len(arg), limit)])
}

// UntilZero returns as much of s as the C functions see, with which Redis quotes, reads patterns and collates.
func UntilZero(s []byte) []byte {
	if i := bytes.IndexByte(s, 0); i >= 0 {
		return s[:i]
	}
	return s
}

// ErrSubcommandUse is for a subcommand that was given more arguments than it has use for.
func (c *Call) ErrSubcommandUse() error {
	return Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.",
		c.Args[1], strings.ToUpper(string(c.Args[0])))
}

// ErrNotInCluster is for a command that needs more than one database.
func (c *Call) ErrNotInCluster() error {
	return Errorf("ERR %s is not allowed in cluster mode", strings.ToUpper(c.Name()))
}
