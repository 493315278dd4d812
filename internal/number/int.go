package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// MaxIntLen is the length of the longest printed int64.
const MaxIntLen = len("-9223372036854775808")

// exactDigits is how many decimal digits always fit in a uint64.
const exactDigits = 19

// ParseInt reads an integer in the one spelling that AppendInt gives it: no
// plus sign, leading zero, "-0" or space.
func ParseInt(b []byte) (int64, bool) {
	if n := len(b); 4 <= n && n <= 8 && b[0] > '0' {
		return parseEightDigits(uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32 |
			(uint64(binary.LittleEndian.Uint32(b))^zeros>>32)<<(8*(8-n)&63)&(1<<32-1) ^ zeros>>32)
	}
	negative := len(b) > 1 && b[0] == '-'
	if negative {
		b = b[1:]
	}
	if len(b) == 0 || len(b) > exactDigits {
		return 0, false
	}
	if b[0] == '0' {
		return 0, len(b) == 1 && !negative
	}
	var n uint64
	for _, c := range b {
		c -= '0'
		if c > 9 {
			return 0, false
		}
		n = n*10 + uint64(c)
	}
	switch {
	case negative && n <= -math.MinInt64:
		return int64(-n), true
	case n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}

// zeros is eight '0' bytes.
const zeros = 0x3030303030303030

// parseEightDigits joins digits in pairs, then fours, then all eight. The first is in the low byte.
func parseEightDigits(text uint64) (int64, bool) {
	v := text ^ zeros
	if (v|(v+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 != 0 {
		return 0, false
	}
	v = (v*10 + v>>8) & 0x00ff00ff00ff00ff
	v = (v*100 + v>>16) & 0x0000ffff0000ffff
	return int64(uint32(v*10000 + v>>32)), true
}

// AppendInt appends n in decimal. It may scribble on the eight bytes past len(dst).
func AppendInt(dst []byte, n int64) []byte {
	if uint64(n) >= 1e8 || cap(dst)-len(dst) < 8 {
		return strconv.AppendInt(dst, n, 10)
	}
	v := eightDigits(uint64(n))
	leading := bits.TrailingZeros64(v|1<<56) / 8
	binary.LittleEndian.PutUint64(dst[len(dst):len(dst)+8], (v|zeros)>>(8*leading&63))
	return dst[:len(dst)+8-leading]
}

// eightDigits returns a digit of n in each byte, with the first in the lowest.
// Each step divides every lane at once, by multiplying with a reciprocal.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	high := fours * 10486 >> 20 & 0x0000007f_0000007f
	pairs := high | (fours-100*high)<<16
	high = pairs * 103 >> 10 & 0x000f_000f_000f_000f
	return high | (pairs-10*high)<<8
}

// pow10 is read-only.
var pow10 = [exactDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}
