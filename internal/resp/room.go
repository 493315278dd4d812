package resp

import (
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

const (
	// framing is the most that a string takes beyond its bytes.
	framing = len("$\r\n\r\n") + number.MaxIntLen
	// freeBytes is the size up to which a buffer grows without asking its Budget.
	freeBytes = 1 << 20
)

// Budget bounds replies, since a short request can ask for one long value any number of times.
type Budget interface {
	// Grant reports whether a buffer may grow to a size.
	Grant(bytes int) bool
}

// Reserve makes room for a number of strings with about n bytes between them, so that a long reply is not
// copied as it grows.
func (w *Writer) Reserve(count, n int) {
	const usualFraming = len("$100\r\n\r\n")
	if n += count * usualFraming; cap(w.Buf)-len(w.Buf) < n {
		w.grow(n)
	}
}

// makeRoom readies the buffer for a string of a length. If it may not, it writes a null and returns false.
func (w *Writer) makeRoom(length int) bool {
	return cap(w.Buf)-len(w.Buf) >= length+framing || w.growOrNull(length+framing)
}

func (w *Writer) growOrNull(n int) bool {
	if w.grow(n) {
		return true
	}
	w.Null()
	return false
}

// grow makes room for n more bytes, or reports that it may not.
func (w *Writer) grow(n int) bool {
	used := len(w.Buf)
	size := used + max(n, used, 256)
	if size > freeBytes && w.Budget != nil && (w.Overflowed || !w.Budget.Grant(size)) {
		size = used + max(n, used/4)
		if w.Overflowed = w.Overflowed || !w.Budget.Grant(size); w.Overflowed {
			return false
		}
	}
	grown := w.Spares.Get(size)[:used]
	piecewise.Copy(grown, w.Buf)
	w.Buf = grown
	return true
}
