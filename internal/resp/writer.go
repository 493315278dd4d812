package resp

import (
	"encoding/binary"
	"strings"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// Writer appends replies to a buffer. Its methods say what a reply means, and it picks the form that the
// protocol version has for that.
type Writer struct {
	Buf   []byte
	RESP3 bool
	// Typed makes Buf a list of values, for NextValue, in place of the protocol's text.
	Typed bool
	// Overflowed is set when Budget has refused room. A null then stands for each string that did not fit.
	Overflowed bool
	// TakesLoans means that the Writer's owner sends Loan in its place in Buf, and sets it back to nil.
	TakesLoans bool
	Loan       *Loan
	// Budget, if there is one, is asked before Buf grows large.
	Budget Budget
	// Spares, if there are any, are tried before Buf grows large.
	Spares *Spares
}

// OK writes the status OK.
func (w *Writer) OK() {
	if w.Typed {
		w.Buf = append(w.Buf, typedOK...)
	} else {
		w.Buf = append(w.Buf, "+OK\r\n"...)
	}
}

// Queued writes the status QUEUED.
func (w *Writer) Queued() {
	if w.Typed {
		w.Status("QUEUED")
	} else {
		w.Buf = append(w.Buf, "+QUEUED\r\n"...)
	}
}

// Status writes a short text. Line breaks in it become spaces.
func (w *Writer) Status(text string) { w.line('+', text) }

// Error writes an error, whose text starts with its code. Line breaks in it become spaces.
func (w *Writer) Error(text string) { w.line('-', text) }

func (w *Writer) line(marker byte, text string) {
	if w.Typed {
		w.Buf = appendTyped(w.Buf, marker, int64(len(text)))
	} else {
		w.Buf = append(w.Buf, marker)
	}
	start := len(w.Buf)
	w.Buf = append(w.Buf, text...)
	for i, c := range w.Buf[start:] {
		if c == '\r' || c == '\n' {
			w.Buf[start+i] = ' '
		}
	}
	w.Buf = append(w.Buf, "\r\n"...)
}

// header writes an integer, or the start of a string or an aggregate.
func (w *Writer) header(marker byte, n int64) {
	if w.Typed {
		w.Buf = appendTyped(w.Buf, marker, n)
	} else {
		w.Buf = appendHeader(w.Buf, marker, n)
	}
}

func appendHeader(buf []byte, marker byte, n int64) []byte {
	switch {
	case uint64(n) < 10:
		return append(buf, marker, '0'+byte(n), '\r', '\n')
	case uint64(n) < 100:
		return append(buf, marker, '0'+byte(n)/10, '0'+byte(n)%10, '\r', '\n')
	}
	return append(number.AppendInt(append(buf, marker), n), '\r', '\n')
}

// Int writes an integer.
func (w *Writer) Int(n int64) { w.header(':', n) }

// IntText is Int for a number that has already been printed.
func (w *Writer) IntText(digits []byte) {
	if w.Typed {
		w.typedIntText(digits)
		return
	}
	w.Buf = append(append(append(w.Buf, ':'), digits...), '\r', '\n')
}

// Count writes a length or a number of things.
func (w *Writer) Count(n int) { w.Int(int64(n)) }

// Flag writes 1 or 0.
func (w *Writer) Flag(set bool) {
	if set {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Bulk writes a string.
func (w *Writer) Bulk(b []byte) {
	const shortBytes, roomBytes = 100, 128
	at, n := len(w.Buf), len(b)
	if n >= shortBytes || cap(w.Buf)-at < roomBytes || w.Typed {
		w.longBulk(b)
		return
	}
	room, start := (*[roomBytes]byte)(w.Buf[at:at+roomBytes]), 4
	if n < 10 {
		binary.LittleEndian.PutUint32(room[:], '$'|uint32('0'+n)<<8|'\r'<<16|'\n'<<24)
	} else {
		binary.LittleEndian.PutUint64(room[:], '$'|uint64('0'+byte(n)/10)<<8|uint64('0'+byte(n)%10)<<16|'\r'<<24|'\n'<<32)
		start++
	}
	w.Buf = w.Buf[:at+start+n+2]
	binary.LittleEndian.PutUint16(room[start+n:], '\r'|'\n'<<8)
	if 8 <= n && n <= 16 { // the usual size, at which calling memmove is most of the cost
		binary.LittleEndian.PutUint64(room[start:], binary.LittleEndian.Uint64(b))
		binary.LittleEndian.PutUint64(room[start+n-8:], binary.LittleEndian.Uint64(b[n-8:]))
	} else {
		copy(room[start:], b)
	}
}

func (w *Writer) longBulk(b []byte) {
	if !w.makeRoom(len(b)) {
		return
	}
	w.header('$', int64(len(b)))
	buf := w.Buf
	end := len(buf) + len(b)
	w.Buf = buf[:end+2]
	w.Buf[end], w.Buf[end+1] = '\r', '\n'
	piecewise.Copy(w.Buf[len(buf):], b)
}

// BulkInPieces writes a string of a length, which fill gives a piece at a time.
func (w *Writer) BulkInPieces(length int, fill func(add func(piece []byte))) {
	if !w.makeRoom(length) {
		return
	}
	w.header('$', int64(length))
	fill(func(piece []byte) { w.Buf = append(w.Buf, piece...) })
	w.Buf = append(w.Buf, "\r\n"...)
}

// BulkString is Bulk for a Go string.
func (w *Writer) BulkString(s string) {
	if !w.makeRoom(len(s)) {
		return
	}
	w.header('$', int64(len(s)))
	w.Buf = append(append(w.Buf, s...), '\r', '\n')
}

// BulkInt writes an integer as a string.
func (w *Writer) BulkInt(n int64) {
	var digits [number.MaxIntLen]byte
	w.Bulk(number.AppendInt(digits[:0], n))
}

// Double writes a floating-point number, which RESP2 has as a string.
func (w *Writer) Double(f float64) {
	if w.Typed {
		w.typedDouble(f)
		return
	}
	if w.RESP3 {
		w.Buf = append(number.AppendFloat(append(w.Buf, ','), f), '\r', '\n')
		return
	}
	// The digits are printed in place, after a header that has room for a length under 10.
	start := len(w.Buf)
	buf := number.AppendFloat(append(w.Buf, "$0\r\n"...), f)
	n := len(buf) - start - len("$0\r\n")
	if n >= 10 {
		buf = append(buf, 0)
		copy(buf[start+len("$10\r\n"):], buf[start+len("$0\r\n"):])
	}
	appendHeader(buf[:start], '$', int64(n))
	w.Buf = append(buf, '\r', '\n')
}

// DoubleText is Double for a number that has already been printed.
func (w *Writer) DoubleText(digits []byte) {
	switch {
	case !w.RESP3:
		w.Bulk(digits)
	case w.Typed:
		f, _ := number.ParseBound(digits)
		w.typedDouble(f)
	default:
		w.Buf = append(append(append(w.Buf, ','), digits...), '\r', '\n')
	}
}

// BigNumber writes an integer of any size, which RESP2 has as a string. Line breaks in it become spaces.
func (w *Writer) BigNumber(digits string) {
	if w.RESP3 {
		w.line('(', digits)
	} else {
		w.BulkString(strings.NewReplacer("\r", " ", "\n", " ").Replace(digits))
	}
}

// Bool writes true or false, which RESP2 has as 1 or 0.
func (w *Writer) Bool(set bool) {
	switch {
	case !w.RESP3:
		w.Flag(set)
	case set:
		w.line('#', "t")
	default:
		w.line('#', "f")
	}
}

// Text writes a report for people to read, which RESP2 has as a string.
func (w *Writer) Text(text string) { w.Verbatim("txt", text) }

// Verbatim is Text in a format, which is named by three characters.
func (w *Writer) Verbatim(format, text string) {
	if w.RESP3 {
		w.header('=', int64(len(format)+len(":")+len(text)))
		w.Buf = append(append(append(append(w.Buf, format...), ':'), text...), '\r', '\n')
		return
	}
	w.BulkString(text)
}

// Null writes the absence of a string.
func (w *Writer) Null() { w.null("$-1\r\n") }

// NullArray writes the absence of an array.
func (w *Writer) NullArray() { w.null("*-1\r\n") }

func (w *Writer) null(inRESP2 string) {
	switch {
	case w.Typed:
		w.Buf = append(w.Buf, typedNull...)
	case w.RESP3:
		w.Buf = append(w.Buf, "_\r\n"...)
	default:
		w.Buf = append(w.Buf, inRESP2...)
	}
}

// Array starts an array. Its n elements follow.
func (w *Writer) Array(n int) { w.header('*', int64(n)) }

// Push starts a frame that is not a reply, which RESP2 has as an array. Its n elements follow.
func (w *Writer) Push(n int) {
	if w.RESP3 {
		w.header('>', int64(n))
	} else {
		w.Array(n)
	}
}

// Set starts a set, which RESP2 has as an array. Its n elements follow.
func (w *Writer) Set(n int) {
	if w.RESP3 {
		w.header('~', int64(n))
	} else {
		w.Array(n)
	}
}

// Map starts a map, which RESP2 has as a flat array. Its n keys follow, each with its value.
func (w *Writer) Map(n int) {
	if w.RESP3 {
		w.header('%', int64(n))
	} else {
		w.Array(2 * n)
	}
}

// Pairs starts an array of n pairs, which RESP2 has as a flat array. Start each with Pair.
func (w *Writer) Pairs(n int) {
	if w.RESP3 {
		w.Array(n)
	} else {
		w.Array(2 * n)
	}
}

// Pair starts one element of Pairs. Its two parts follow.
func (w *Writer) Pair() {
	if w.RESP3 {
		w.Array(2)
	}
}

// Mark is a place between two replies, or two elements of one.
type Mark int

// Mark returns the place where the next write goes.
func (w *Writer) Mark() Mark { return Mark(len(w.Buf)) }

// Rewind drops what was written after a mark.
func (w *Writer) Rewind(to Mark) {
	if w.Buf = w.Buf[:to]; w.Loan != nil && w.Loan.At > to {
		w.Loan.GiveBack()
		w.Loan = nil
	}
}

// InsertAt puts what write writes at an earlier mark. It is for a header whose count, or a cursor whose
// value, is known only after the elements.
func (w *Writer) InsertAt(at Mark, write func()) {
	end := len(w.Buf)
	write()
	var room [64]byte
	inserted := append(room[:0], w.Buf[end:]...)
	piecewise.ShiftUp(w.Buf[at:], len(inserted))
	copy(w.Buf[at:], inserted)
}
