package image

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/rdb"
)

var errNotCommand = errors.New("what is there is not a command")

// commandReader reads the commands of one of Redis's append-only files.
type commandReader struct {
	in           *bufio.Reader
	offset, size int64
	// sound is the end of the last command that is not part of an open transaction.
	sound int64

	data []byte
	args [][]byte
}

// each passes on every command but SELECT, MULTI and EXEC. Those of a transaction are passed once its end has been
// read. It returns rdb.ErrTruncated if the file stops within a command or a transaction.
func (r *commandReader) each(run func(db int, args [][]byte) error) error {
	var (
		db     int
		queued [][][]byte
		open   bool
	)
	for r.sound = r.offset; r.offset < r.size; {
		if !open {
			r.data, r.args, queued = r.data[:0], r.args[:0], queued[:0]
		}
		switch args, err := r.next(); {
		case err != nil:
			return err
		case args == nil:
		case named(args, "multi"):
			open = true
		case named(args, "exec"):
			open = false
		case named(args, "discard"):
			open, queued = false, queued[:0]
		default:
			queued = append(queued, args)
		}
		if open {
			continue
		}
		for _, args := range queued {
			if named(args, "select") && len(args) == 2 {
				n, ok := number.ParseInt(args[1])
				if db = int(n); !ok || n < 0 || n > math.MaxInt32 {
					return fmt.Errorf("there is no database %.40q", args[1])
				}
			} else if err := run(db, args); err != nil {
				return err
			}
		}
		r.sound = r.offset
	}
	if open {
		return rdb.ErrTruncated
	}
	return nil
}

func named(args [][]byte, name string) bool {
	return len(args[0]) == len(name) && bytes.EqualFold(args[0], []byte(name))
}

// next returns the next command, or nil for an annotation, such as a time.
func (r *commandReader) next() ([][]byte, error) {
	if first, _ := r.in.Peek(1); string(first) == "#" {
		line, err := r.in.ReadSlice('\n')
		if r.offset += int64(len(line)); errors.Is(err, bufio.ErrBufferFull) {
			return nil, errNotCommand
		} else if errors.Is(err, io.EOF) {
			return nil, rdb.ErrTruncated
		}
		return nil, err
	}
	count, err := r.length('*', 1)
	start := len(r.args)
	for ; count > 0 && err == nil; count-- {
		var n int
		if n, err = r.length('$', 0); err == nil {
			err = r.argument(n)
		}
	}
	return r.args[start:], err
}

// length reads a line that gives the size of what follows.
func (r *commandReader) length(mark byte, least int64) (int, error) {
	line, err := r.in.ReadSlice('\n')
	r.offset += int64(len(line))
	switch {
	case len(line) > 0 && line[0] != mark || errors.Is(err, bufio.ErrBufferFull):
		return 0, errNotCommand
	case errors.Is(err, io.EOF):
		return 0, rdb.ErrTruncated
	case err != nil:
		return 0, err
	}
	switch n, ok := number.ParseInt(bytes.TrimSuffix(line[1:], []byte("\r\n"))); {
	case !ok || n < least || n > math.MaxUint32:
		return 0, errNotCommand
	case n > r.size-r.offset-2:
		return 0, rdb.ErrTruncated
	default:
		return int(n), nil
	}
}

func (r *commandReader) argument(n int) error {
	start := len(r.data)
	r.data = slices.Grow(r.data, n+2)[:start+n+2]
	if _, err := io.ReadFull(r.in, r.data[start:]); err != nil {
		return err
	}
	if r.offset += int64(n + 2); string(r.data[start+n:]) != "\r\n" {
		return errNotCommand
	}
	r.args = append(r.args, r.data[start:start+n:start+n])
	return nil
}
