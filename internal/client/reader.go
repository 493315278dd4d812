package client

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxDepth bounds the nesting of a reply.
	MaxDepth = 8192
	// keptFrameBytes is the most that a Reader keeps between replies, and the least that it grows by.
	keptFrameBytes = 64 << 10
	attribute      = '|'
)

// ErrProtocol is wrapped by the error for bytes that are no reply, or one beyond the limits.
var ErrProtocol = errors.New("protocol error")

// Limits bounds one reply.
type Limits struct{ Bytes, Values int }

// DefaultLimits returns limits that only a broken server, or a request for most of a huge one, passes.
func DefaultLimits() Limits { return Limits{Bytes: 1<<31 - 1, Values: 1 << 26} }

// Reader reads replies and pushes in RESP2 and RESP3. It drops attributes, and refuses streamed values, which no
// server sends. After an error it is of no more use.
type Reader struct {
	in     *bufio.Reader
	limits Limits
	frame  []byte
}

// NewReader returns a Reader that takes nothing from in beyond the replies that it is asked for.
func NewReader(in *bufio.Reader, limits Limits) *Reader { return &Reader{in: in, limits: limits} }

// Buffered returns how many bytes have arrived beyond the last reply.
func (r *Reader) Buffered() int { return r.in.Buffered() }

// ParseReply decodes exactly one reply from its wire form.
func ParseReply(raw string) (Reply, error) {
	reply, err := NewReader(bufio.NewReader(strings.NewReader(raw)), DefaultLimits()).Read()
	if err == nil && len(reply.Raw) != len(raw) {
		return Reply{}, malformed("%.40q follows the reply", raw[len(reply.Raw):])
	}
	return reply, err
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrProtocol, fmt.Sprintf(format, args...))
}

// Read returns the next value. The error is io.EOF only if the input ended between two.
func (r *Reader) Read() (Reply, error) {
	r.frame = r.frame[:0]
	if err := r.readFrame(); errors.Is(err, io.EOF) && len(r.frame) > 0 {
		return Reply{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return Reply{}, err
	}
	raw := string(r.frame)
	if cap(r.frame) > keptFrameBytes {
		r.frame = nil
	}
	return parseFrame(raw, MaxDepth)
}

func (r *Reader) readFrame() error {
	for read, announced := 0, 1; read < announced; read++ {
		line, err := r.readLine()
		if err != nil {
			return err
		}
		kind := line[0]
		if strings.IndexByte("+-:,(#_", kind) >= 0 {
			continue
		}
		switch n, err := strconv.Atoi(string(line[1:])); {
		case err != nil, n < -1, n == -1 && kind != '$' && kind != '*', !isBlob(kind) && childrenPerCount(kind) == 0:
			return malformed("the header %.40q", line)
		case n == -1:
		case isBlob(kind):
			if err := r.readBlob(n); err != nil {
				return err
			}
		case n > (r.limits.Values-announced)/childrenPerCount(kind), kind == attribute && announced >= r.limits.Values:
			return malformed("a reply of more than %d values", r.limits.Values)
		case kind == attribute:
			announced += 2*n + 1 // and the value that it is about
		default:
			announced += n * childrenPerCount(kind)
		}
	}
	return nil
}

func (r *Reader) errTooLong() error {
	return malformed("a reply of more than %d bytes", r.limits.Bytes)
}

// readLine returns a line that is not empty, without its end.
func (r *Reader) readLine() ([]byte, error) {
	for start := len(r.frame); ; {
		part, err := r.in.ReadSlice('\n')
		if len(part) > r.limits.Bytes-len(r.frame) {
			return nil, r.errTooLong()
		}
		if r.frame = append(r.frame, part...); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return nil, err
		}
		line, ok := bytes.CutSuffix(r.frame[start:], []byte("\r\n"))
		if !ok || len(line) == 0 {
			return nil, malformed("the line %.40q", r.frame[start:])
		}
		return line, nil
	}
}

func (r *Reader) readBlob(n int) error {
	if n > r.limits.Bytes-len(r.frame)-len("\r\n") {
		return r.errTooLong()
	}
	for left := n + len("\r\n"); left > 0; {
		start, piece := len(r.frame), min(left, max(len(r.frame), keptFrameBytes))
		r.frame, left = slices.Grow(r.frame, piece)[:start+piece], left-piece
		if _, err := io.ReadFull(r.in, r.frame[start:]); err != nil {
			return err
		}
	}
	if !bytes.HasSuffix(r.frame, []byte("\r\n")) {
		return malformed("a string of %d bytes does not end in CRLF", n)
	}
	return nil
}

// parseFrame decodes the value at the start of s, which readFrame has checked.
func parseFrame(s string, depthLeft int) (r Reply, err error) {
	if depthLeft == 0 {
		return r, malformed("a reply nested more than %d deep", MaxDepth)
	}
	end := strings.IndexByte(s, '\n') + 1
	r = Reply{Type: s[0], Text: s[1 : end-2], Null: s[0] == '_'}
	if isBlob(r.Type) || childrenPerCount(r.Type) > 0 {
		n, _ := strconv.Atoi(r.Text)
		switch r.Text = ""; {
		case n < 0:
			r.Null = true
		case isBlob(r.Type):
			r.Text = s[end : end+n]
			end += n + 2
		case r.Type == attribute:
			r.Items = make([]Reply, 2*n+1)
		default:
			r.Items = make([]Reply, n*childrenPerCount(r.Type))
		}
	}
	for i := range r.Items {
		if r.Items[i], err = parseFrame(s[end:], depthLeft-1); err != nil {
			return Reply{}, err
		}
		end += len(r.Items[i].Raw)
	}
	if r.Type == attribute {
		r = r.Items[len(r.Items)-1]
	}
	r.Raw = s[:end]
	return r, nil
}

func isBlob(kind byte) bool { return kind == '$' || kind == '=' || kind == '!' }

func childrenPerCount(kind byte) int {
	switch kind {
	case '*', '~', '>':
		return 1
	case '%', attribute:
		return 2
	}
	return 0
}
