package number

import (
	"bytes"
	"math/big"
	"math/bits"
	"strconv"
)

// Append appends x as INCRBYFLOAT prints it: rounded to 17 decimal places, with
// no exponent and no trailing zeros.
func (x Extended) Append(dst []byte) []byte {
	if x.nan {
		return append(dst, "nan"...)
	}
	if x.exp > 0 {
		return x.appendHuge(dst)
	}
	const unit = 1e17
	point := uint(-x.exp)
	whole := x.mant >> point
	hi, lo := bits.Mul64(x.mant-whole<<point, unit)
	if point < 64 {
		hi, lo = hi<<(64-point)|lo>>point, lo<<(64-point)
	} else {
		hi, lo = shiftRight(hi, lo, point-64)
	}
	if roundsUp(hi, lo) {
		hi++
	}
	whole, fraction := whole+hi/unit, hi%unit

	if x.negative && whole|fraction != 0 {
		dst = append(dst, '-')
	}
	dst = strconv.AppendUint(dst, whole, 10)
	if fraction == 0 {
		return dst
	}
	// A leading 1 keeps the fraction's leading zeros, then makes way for the point.
	at := len(dst)
	dst = strconv.AppendUint(dst, unit+fraction, 10)
	dst[at] = '.'
	return bytes.TrimRight(dst, "0")
}

// appendHuge appends a value of magnitude 2^64 or more.
func (x Extended) appendHuge(dst []byte) []byte {
	if x.negative {
		dst = append(dst, '-')
	}
	if x.IsInf() {
		return append(dst, "inf"...)
	}
	n := new(big.Int).SetUint64(x.mant)
	return append(dst, n.Lsh(n, uint(x.exp)).String()...)
}
