package resp

import (
	"bytes"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/number"
)

// MaxLineBytes limits an inline request, and a line that holds a length.
const MaxLineBytes = 64 << 10

// A client that has yet to log in may send only small requests.
const (
	maxAnonymousArgs      = 10
	maxAnonymousBulkBytes = 16 << 10
)

// ProtocolError is a malformed request. The connection cannot go on after one.
type ProtocolError string

func (e ProtocolError) Error() string { return "ERR Protocol error: " + string(e) }

// CountOf returns the number of arguments that an array request declares, and 0 for any other.
func CountOf(request []byte) int {
	if count, at := header(request, 0, '*'); at != 0 {
		return count
	}
	return 0
}

// Split appends the arguments of the array request at the start of input, and returns its size.
// The size is 0, and args is unchanged, for anything but a whole and well-formed array: a Framer then
// tells what is the matter.
func Split(input []byte, args [][]byte) ([][]byte, int) {
	count, at := shortHeader(input, 0, '*')
	if at == 0 {
		count, at = header(input, 0, '*')
	}
	// An argument takes at least six bytes, so a count that is only declared reserves nothing.
	if at == 0 || 6*count > len(input) {
		return args, 0
	}
	if cap(args)-len(args) < count {
		args = slices.Grow(args, count)
	}
	all := args[:len(args)+count]
	for i := len(args); ; i++ {
		if i, at = splitShort(input, at, all, i); i == len(all) {
			return all, at
		}
		size, start := header(input, at, '$')
		if at = start + size + 2; start == 0 || at > len(input) {
			return args, 0
		}
		all[i] = input[start : at-2 : at-2]
	}
}

// splitShort fills args from i onwards for as long as they are short, and returns where it stopped in both.
// It is a function apart, with no calls, so that its variables stay in registers.
//
//go:noinline
func splitShort(input []byte, at int, args [][]byte, i int) (int, int) {
	for ; uint(i) < uint(len(args)); i++ {
		size, start := shortHeader(input, at, '$')
		end := start + size
		if start == 0 || end+2 > len(input) {
			break
		}
		args[i], at = input[start:end:end], end+2
	}
	return i, at
}

// shortHeader is header for lengths from 1 to 99, which is nearly all.
func shortHeader(input []byte, at int, marker byte) (length, next int) {
	if at+5 <= len(input) {
		if b := input[at : at+4]; b[0] == marker && b[1]-'1' < 9 {
			if b[2] == '\r' {
				return int(b[1] - '0'), at + 4
			}
			if b[2]-'0' < 10 && b[3] == '\r' {
				return int((b[1]-'0')*10 + b[2] - '0'), at + 5
			}
		}
	}
	return
}

// header reads a marker and a length, and returns where the next line starts, or 0.
// Like Redis, it does not look at the byte that should be the line feed.
func header(input []byte, at int, marker byte) (length, next int) {
	if at+4 > len(input) || input[at] != marker || input[at+1]-'0' > 9 {
		return 0, 0
	}
	length = int(input[at+1] - '0')
	for i := at + 2; i+1 < len(input); i++ {
		if input[i] == '\r' {
			return length, i + 2
		}
		if input[i]-'0' > 9 || length == 0 || length > math.MaxUint32 {
			break
		}
		length = length*10 + int(input[i]-'0')
	}
	return 0, 0
}

// Framer finds the end of a request that arrives in pieces, in time linear in its size, and with no memory
// for what is only declared. The zero value is at the start of a request.
type Framer struct {
	checked int // bytes of the request that are known to be right; it can be past what has arrived
	missing int // arguments whose length has not been read
	scanned int // bytes after checked that hold no end of line
}

// Started reports whether the framer is in the middle of a request.
func (f *Framer) Started() bool { return *f != Framer{} }

// Expects returns a size that the request is known to reach, from the lengths that it has declared so far.
func (f *Framer) Expects() int { return f.checked }

// Measure returns the size of the request at the start of input, or 0 if more must arrive. Until it has
// returned a size, each call's input must extend that of the one before.
func (f *Framer) Measure(input []byte, maxBulkBytes int64) (int, error) {
	return f.measure(input, maxBulkBytes, false)
}

// MeasureAnonymous is Measure for a client that has yet to log in.
func (f *Framer) MeasureAnonymous(input []byte) (int, error) {
	return f.measure(input, math.MaxInt32, true)
}

func (f *Framer) measure(input []byte, maxBulkBytes int64, anonymous bool) (int, error) {
	if len(input) == 0 {
		return 0, nil
	}
	if input[0] != '*' {
		line, err := f.line(input, '\n', "too big inline request")
		if line == nil {
			return 0, err
		}
		return len(line) + 1, nil
	}
	for f.checked == 0 || f.missing > 0 {
		first, tooLong := f.checked == 0, ProtocolError("too big bulk count string")
		if first {
			tooLong = "too big mbulk count string"
		}
		if f.checked >= len(input) {
			return 0, nil
		}
		line, err := f.line(input[:len(input)-1], '\r', tooLong)
		if line == nil {
			return 0, err
		}
		if marker := input[f.checked]; !first && marker != '$' {
			return 0, ProtocolError("expected '$', got '" + string([]byte{marker}) + "'")
		}
		n, ok := number.ParseInt(line[1:])
		f.checked += len(line) + 2
		switch {
		case first && (!ok || n > math.MaxInt32):
			return 0, ProtocolError("invalid multibulk length")
		case first && anonymous && n > maxAnonymousArgs:
			return 0, ProtocolError("unauthenticated multibulk length")
		case first:
			f.missing = int(max(n, 0))
		case !ok || n < 0 || n > maxBulkBytes:
			return 0, ProtocolError("invalid bulk length")
		case anonymous && n > maxAnonymousBulkBytes:
			return 0, ProtocolError("unauthenticated bulk length")
		default:
			f.checked += int(n) + 2
			f.missing--
		}
	}
	size := f.checked
	if size > len(input) {
		return 0, nil
	}
	*f = Framer{}
	return size, nil
}

// line returns the bytes from f.checked up to end, or nil if end has not arrived.
func (f *Framer) line(input []byte, end byte, tooLong ProtocolError) ([]byte, error) {
	rest := input[f.checked:]
	window := rest[:min(len(rest), MaxLineBytes+1)]
	i := bytes.IndexByte(window[f.scanned:], end)
	switch {
	case i >= 0:
		i, f.scanned = i+f.scanned, 0
		return rest[:i], nil
	case len(window) > MaxLineBytes:
		return nil, tooLong
	}
	f.scanned = len(window)
	return nil, nil
}

// Parse appends the arguments of one request that a Framer has measured. There may be none.
func Parse(request []byte, args [][]byte) ([][]byte, error) {
	if request[0] == '*' {
		args, _ = Split(request, args) // fails only on a negative count, which means no arguments
		return args, nil
	}
	words, ok := SplitWords(request, args)
	if !ok {
		return args, ProtocolError("unbalanced quotes in request")
	}
	return words, nil
}
