// Package piecewise copies bytes in pieces. Go cannot pause a goroutine inside one copy, so a huge one
// would hold up the collector, and with it every other goroutine.
package piecewise

import "runtime"

// PieceBytes is the most that is copied at once.
const PieceBytes = 1 << 20

// Copy is the built-in copy, for slices that do not overlap.
func Copy(dst, src []byte) {
	if len(src) > PieceBytes {
		dst, src = copyPieces(dst, src)
	}
	copy(dst, src)
}

func copyPieces(dst, src []byte) (dstLeft, srcLeft []byte) {
	for len(dst) > PieceBytes && len(src) > PieceBytes {
		copy(dst[:PieceBytes], src)
		dst, src = dst[PieceBytes:], src[PieceBytes:]
		runtime.Gosched()
	}
	return dst, src
}

// ShiftUp moves all but the last n bytes of b up by n.
func ShiftUp(b []byte, n int) {
	end := len(b) - n
	for ; end > PieceBytes; end -= PieceBytes {
		copy(b[end-PieceBytes+n:], b[end-PieceBytes:end])
		runtime.Gosched()
	}
	copy(b[n:], b[:end])
}

// Clear is the built-in clear.
func Clear(b []byte) {
	for ; len(b) > PieceBytes; b = b[PieceBytes:] {
		clear(b[:PieceBytes])
		runtime.Gosched()
	}
	clear(b)
}
