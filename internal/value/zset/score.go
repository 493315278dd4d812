package zset

import (
	"encoding/binary"
	"github.com/sorreldb/sorrel/internal/radix"
	"math"
	"math/bits"
)

// A stored score's first byte is either a small whole number or 11pppwww. Then w+1 bytes follow:
// the top ones of a little-endian word. With p up to maxPlaces they are an integer, to be divided by 10^p.
// Otherwise they are a float64 without its trailing zeros.
const (
	tagged        = 0b11_000_000
	maxPlaces     = 6
	rawPlaces     = 7
	maxScoreBytes = 9
)

var powersOfTen = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}

func scoreSize(first byte) int {
	if first < tagged {
		return 1
	}
	return 2 + int(first&7)
}

// readScore decodes the score at an offset. It loads a whole word if enough bytes come before.
func readScore(b []byte, at int) float64 {
	first := b[at]
	if first < tagged {
		return float64(first)
	}
	var word uint64
	if end := at + 2 + int(first&7); end >= 8 {
		word = binary.LittleEndian.Uint64(b[end-8:])
	} else {
		for _, c := range b[at+1 : end] {
			word = word>>8 | uint64(c)<<56
		}
	}
	unused := 8 * (^first & 7)
	switch places := first >> 3 & 7; places {
	case 0:
		return float64(int64(word) >> unused)
	case rawPlaces:
		return math.Float64frombits(word >> unused << unused)
	default:
		return float64(int64(word)>>unused) / powersOfTen[places]
	}
}

// encodeScore returns the part of buf that holds a score.
func encodeScore(buf *[maxScoreBytes]byte, score float64) []byte {
	digits, places := asDecimal(score)
	if places == 0 && uint64(digits) < tagged {
		buf[0] = byte(digits)
		return buf[:1]
	}
	word, width := uint64(digits), 1+bits.Len64(uint64(digits^digits>>63))/8
	if places == rawPlaces {
		word = math.Float64bits(score)
		zeros := bits.TrailingZeros64(word) / 8
		word, width = word>>(8*zeros), 8-zeros
	}
	buf[0] = byte(tagged | places<<3 | (width - 1))
	binary.LittleEndian.PutUint64(buf[1:], word)
	return buf[:1+width]
}

// asDecimal returns a decimal that readScore turns into exactly this score, or else rawPlaces.
func asDecimal(score float64) (digits int64, places int) {
	const most = 1 << 55 // seven bytes
	if score == 0 && math.Signbit(score) {
		return 0, rawPlaces
	}
	if math.Abs(score) < most && float64(int64(score)) == score {
		return int64(score), 0
	}
	for places = 1; places <= maxPlaces; places++ {
		scaled := math.RoundToEven(score * powersOfTen[places])
		if math.Abs(scaled) >= most {
			break
		}
		if scaled/powersOfTen[places] == score {
			return int64(scaled), places
		}
	}
	return 0, rawPlaces
}

// keyOf returns the key of a score in the tree.
func keyOf(score float64) uint64 { return radix.FloatKey(score) }
