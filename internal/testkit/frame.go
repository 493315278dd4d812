package testkit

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

// maxLength keeps a garbled header from exhausting the test's memory.
const maxLength = 1 << 30

var crlf = []byte("\r\n")

// ParseReply decodes exactly one reply from its wire form.
func ParseReply(raw string) (Reply, error) {
	frame, err := readFrame(bufio.NewReader(strings.NewReader(raw)), nil)
	if err != nil {
		return Reply{}, err
	}
	if len(frame) != len(raw) {
		return Reply{}, fmt.Errorf("%.40q follows the reply", raw[len(frame):])
	}
	return parseFrame(raw), nil
}

// readFrame appends one whole reply to frame, checking its framing strictly.
func readFrame(in *bufio.Reader, frame []byte) ([]byte, error) {
	for due := 1; due > 0; due-- {
		start := len(frame)
		var err error
		if frame, err = readLine(in, frame); err != nil {
			if len(frame) > 0 && errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return frame, err
		}
		line, ok := bytes.CutSuffix(frame[start:], crlf)
		if !ok || len(line) == 0 {
			return frame, fmt.Errorf("malformed line %.40q", frame[start:])
		}
		kind := line[0]
		if strings.IndexByte("+-:,(#_", kind) >= 0 {
			continue
		}
		n, err := strconv.Atoi(string(line[1:]))
		switch {
		case err != nil, n < -1, n > maxLength, !isBlob(kind) && childrenPerCount(kind) == 0:
			return frame, fmt.Errorf("malformed header %.40q", line)
		case n == -1:
		case isBlob(kind):
			start = len(frame)
			frame = slices.Grow(frame, n+2)[:start+n+2]
			if got, err := io.ReadFull(in, frame[start:]); err != nil {
				return frame[:start+got], fmt.Errorf("a string of %d bytes was cut short: %s", n, err.Error())
			}
			if !bytes.HasSuffix(frame[start:], crlf) {
				return frame, fmt.Errorf("a string of %d bytes does not end in CRLF", n)
			}
		default:
			due += n * childrenPerCount(kind)
		}
	}
	return frame, nil
}

func readLine(in *bufio.Reader, frame []byte) ([]byte, error) {
	for {
		part, err := in.ReadSlice('\n')
		frame = append(frame, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return frame, err
		}
	}
}

// parseFrame decodes the reply at the start of s, which readFrame has checked.
func parseFrame(s string) Reply {
	end := strings.IndexByte(s, '\n') + 1
	r := Reply{Type: s[0], Text: s[1 : end-2], Null: s[0] == '_'}
	if isBlob(r.Type) || childrenPerCount(r.Type) > 0 {
		n, _ := strconv.Atoi(r.Text)
		r.Text = ""
		switch {
		case n < 0:
			r.Null = true
		case isBlob(r.Type):
			r.Text = s[end : end+n]
			end += n + 2
		default:
			r.Items = make([]Reply, n*childrenPerCount(r.Type))
			for i := range r.Items {
				r.Items[i] = parseFrame(s[end:])
				end += len(r.Items[i].Raw)
			}
		}
	}
	r.Raw = s[:end]
	return r
}

func isBlob(kind byte) bool { return kind == '$' || kind == '=' || kind == '!' }

func childrenPerCount(kind byte) int {
	switch kind {
	case '*', '~', '>':
		return 1
	case '%':
		return 2
	}
	return 0
}
