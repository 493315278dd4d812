package engine

import (
	"encoding/binary"
	"errors"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// Frame is a list of commands that take effect together, in the form that the journal stores. Each is a zero
// byte, its database, and then for each argument one more than its length, and its bytes. Numbers are uvarints.
//
// A nil Frame ignores what is added to it.
type Frame struct{ data []byte }

// maxKeptFrameBytes is the size above which a frame's memory is handed to the journal rather than reused.
const maxKeptFrameBytes = 1 << 20

var errMalformedFrame = errors.New("malformed journal frame")

// Command starts the next command.
func (f *Frame) Command(db int, name string) *Frame {
	if f != nil {
		f.start(db)
	}
	return f.Word(name)
}

func (f *Frame) start(db int) { f.data = binary.AppendUvarint(append(f.data, 0), uint64(db)) }

// Arg adds an argument to the last command.
func (f *Frame) Arg(arg []byte) *Frame {
	if f != nil {
		f.addArg(arg)
	}
	return f
}

func (f *Frame) addArg(arg []byte) {
	if len(arg) < 127 && len(f.data) < maxKeptFrameBytes {
		f.data = append(append(f.data, byte(len(arg)+1)), arg...)
		return
	}
	f.data = binary.AppendUvarint(f.data, uint64(len(arg))+1)
	f.addBytes(arg)
}

func (f *Frame) addBytes(b []byte) {
	at := len(f.data)
	if need := len(b) + 2*binary.MaxVarintLen64; cap(f.data)-at < need {
		grown := make([]byte, at, at+max(need, at/2))
		piecewise.Copy(grown, f.data)
		f.data = grown
	}
	f.data = f.data[:at+len(b)]
	piecewise.Copy(f.data[at:], b)
}

// Args is Arg for each of several.
func (f *Frame) Args(args [][]byte) *Frame {
	if f != nil {
		for _, arg := range args {
			f.addArg(arg)
		}
	}
	return f
}

// Word is Arg for a Go string.
func (f *Frame) Word(arg string) *Frame {
	if f != nil {
		f.data = append(binary.AppendUvarint(f.data, uint64(len(arg))+1), arg...)
	}
	return f
}

// Int is Arg for an integer.
func (f *Frame) Int(n int64) *Frame {
	if f != nil {
		f.addInt(n)
	}
	return f
}

func (f *Frame) addInt(n int64) {
	at := len(f.data)
	f.data = number.AppendInt(append(f.data, 0), n)
	f.data[at] = byte(len(f.data) - at)
}

// Bytes returns the encoded commands.
func (f *Frame) Bytes() []byte { return f.data }

// take moves another frame's commands to the end of this one.
func (f *Frame) take(other *Frame) {
	if len(f.data) == 0 {
		f.data, other.data = other.data, f.data
		return
	}
	f.addBytes(other.data)
	other.reset()
}

func (f *Frame) reset() {
	if f.data = f.data[:0]; cap(f.data) > maxKeptFrameBytes {
		f.data = nil
	}
}

// NextCommand decodes the first command of a frame that is not empty. It appends the arguments, which are part
// of frame, to args.
func NextCommand(frame []byte, args [][]byte) (db int, _ [][]byte, rest []byte, err error) {
	number, size := binary.Uvarint(frame[1:])
	if frame[0] != 0 || size <= 0 || number > 1<<31 {
		return 0, nil, nil, errMalformedFrame
	}
	first := len(args)
	for rest = frame[1+size:]; len(rest) > 0 && rest[0] != 0; {
		length, size := binary.Uvarint(rest)
		if size <= 0 || length-1 > uint64(len(rest)-size) {
			return 0, nil, nil, errMalformedFrame
		}
		end := size + int(length-1)
		args, rest = append(args, rest[size:end:end]), rest[end:]
	}
	if len(args) == first {
		return 0, nil, nil, errMalformedFrame
	}
	return int(number), args, rest, nil
}
