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
