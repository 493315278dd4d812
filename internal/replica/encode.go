package replica

import (
	"slices"
	"strconv"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

const (
	multi = "*1\r\n$5\r\nMULTI\r\n"
	exec  = "*1\r\n$4\r\nEXEC\r\n"
	ping  = "*1\r\n$4\r\nPING\r\n"
	// getAck has a replica say how far it has come.
	getAck = "*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n"

	noDB = -1
)

// encoder turns frames into requests.
type encoder struct {
	db      int // that the stream has selected
	args    [][]byte
	scratch []byte
}

// transaction appends the commands of two frames, between MULTI and EXEC if they are more than one.
func (e *encoder) transaction(dst, frame, relayed []byte) []byte {
	several := false
	for len(frame)|len(relayed) != 0 {
		if len(frame) == 0 {
			frame, relayed = relayed, nil
		}
		db, args, rest, err := engine.NextCommand(frame, e.args[:0])
		if err != nil {
			panic(err) // the engine has just made it
		}
		if db != e.db {
			dst, e.db = appendWords(dst, "SELECT", strconv.Itoa(db)), db
		}
		if !several && len(rest)|len(relayed) != 0 {
			dst, several = append(dst, multi...), true
		}
		dst, frame, e.args = appendRequest(dst, args), rest, args
	}
	if several {
		dst = append(dst, exec...)
	}
	return dst
}

func appendWords(dst []byte, words ...string) []byte {
	dst = appendHeader(dst, '*', len(words))
	for _, word := range words {
		dst = append(append(appendHeader(dst, '$', len(word)), word...), '\r', '\n')
	}
	return dst
}

func appendRequest(dst []byte, args [][]byte) []byte {
	dst = appendHeader(dst, '*', len(args))
	for _, arg := range args {
		if dst = appendHeader(dst, '$', len(arg)); len(arg) <= engine.ShortBytes {
			dst = append(dst, arg...)
		} else {
			dst = slices.Grow(dst, len(arg))[:len(dst)+len(arg)]
			piecewise.Copy(dst[len(dst)-len(arg):], arg)
		}
		dst = append(dst, '\r', '\n')
	}
	return dst
}

func appendHeader(dst []byte, marker byte, n int) []byte {
	switch {
	case n < 10:
		return append(dst, marker, '0'+byte(n), '\r', '\n')
	case n < 100:
		return append(dst, marker, '0'+byte(n)/10, '0'+byte(n)%10, '\r', '\n')
	}
	return append(strconv.AppendInt(append(dst, marker), int64(n), 10), '\r', '\n')
}

// encodeShort is encoder.transaction for what most frames are: one command of a few short arguments, in the database
// that is selected. It reads the frame and fills room in one pass, and returns the size, or 0 for any other frame.
func encodeShort(room, frame []byte, db int) (size int) {
	const (
		maxArgs, maxArgBytes = 9, 99
		framing              = len("$99\r\n\r\n")
	)
	if len(frame) < 2 || int(frame[1]) != db || db >= 0x80 || len(room) < len(frame)+(maxArgs+1)*framing {
		return 0
	}
	count, size := byte(0), len("*9\r\n")
	for at := 2; at < len(frame); count++ {
		length := frame[at] - 1 // the zero that starts another command becomes too long
		if length > maxArgBytes || count == maxArgs {
			return 0
		}
		if length < 10 {
			*(*[4]byte)(room[size:]), size = [4]byte{'$', '0' + length, '\r', '\n'}, size+4
		} else {
			*(*[5]byte)(room[size:]), size = [5]byte{'$', '0' + length/10, '0' + length%10, '\r', '\n'}, size+5
		}
		// A copy of a fixed size needs no call, and what it adds is overwritten.
		if arg := frame[at+1 : cap(frame)]; length <= 16 && len(arg) >= 16 && len(room)-size >= 16 {
			*(*[16]byte)(room[size:]) = [16]byte(arg)
		} else {
			copy(room[size:], arg[:length])
		}
		at, size = at+1+int(length), size+int(length)+2
		*(*[2]byte)(room[size-2:]) = [2]byte{'\r', '\n'}
	}
	*(*[4]byte)(room) = [4]byte{'*', '0' + count, '\r', '\n'}
	return size
}
