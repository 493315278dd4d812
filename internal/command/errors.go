package command

import (
	"bytes"
	"fmt"
)

// replyError is an error reply, starting with its code.
type replyError string

func (e replyError) Error() string { return string(e) }

func errorf(format string, args ...any) error { return replyError(fmt.Sprintf(format, args...)) }

const (
	errSyntax        replyError = "ERR syntax error"
	errNotInteger    replyError = "ERR value is not an integer or out of range"
	errNotFloat      replyError = "ERR value is not a valid float"
	errNoSuchKey     replyError = "ERR no such key"
	errNotPositive   replyError = "ERR value is out of range, must be positive"
	errMagnitude     replyError = "ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807"
	errLimitNegative replyError = "ERR LIMIT can't be negative"
)

func errArity(name string) error {
	return errorf("ERR wrong number of arguments for '%s' command", name)
}

// excerpt returns an argument as Redis quotes it in an error: up to a zero byte, and at most limit bytes.
func excerpt(arg []byte, limit int) []byte {
	arg, _, _ = bytes.Cut(arg[:min(len(arg), limit)], []byte{0})
	return arg
}

func (t *table) errUnknown(args [][]byte) error {
	const limit = 128
	if parent := t.top.find(args[0]); parent != nil {
		return errorf("ERR unknown subcommand '%s'. Try %s HELP.", excerpt(args[1], limit), bytes.ToUpper(args[0]))
	}
	if len(args) == 1 {
		return errorf("ERR unknown command '%s'", excerpt(args[0], limit))
	}
	var listed []byte
	for _, arg := range args[1:] {
		if len(listed) >= limit {
			break
		}
		listed = fmt.Appendf(listed, "'%s' ", excerpt(arg, limit-len(listed)))
	}
	return errorf("ERR unknown command '%s', with args beginning with: %s", excerpt(args[0], limit), listed)
}
