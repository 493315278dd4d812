package geo

import "math"

const (
	maxLongitude = 180.0
	// maxLatitude is where the square Mercator map ends.
	maxLatitude = 85.05112878

	gridBits = 26
	gridSize = 1 << gridBits

	rowBits    = 0x5555555555555555
	columnBits = rowBits << 1

	// HashLen is the length of a geohash.
	HashLen = 11
)

// Point is a place, in degrees.
type Point struct{ Longitude, Latitude float64 }

// Valid reports whether the point is on the map.
func (p Point) Valid() bool {
	return math.Abs(p.Longitude) <= maxLongitude && math.Abs(p.Latitude) <= maxLatitude
}

// Score returns the score of a valid point.
func (p Point) Score() float64 {
	return float64(interleave(lineOf(p.Longitude, maxLongitude), lineOf(p.Latitude, maxLatitude)))
}

// PointOf returns the middle of the square that a score names. Any score names a valid point.
func PointOf(score float64) Point { return pointOfCode(codeOf(score)) }

func pointOfCode(code uint64) Point {
	return Point{middleOf(compact(code>>1), maxLongitude), middleOf(compact(code), maxLatitude)}
}

// codeOf converts a score as C does on x86, since ZADD can store any, and Go leaves that to the processor.
func codeOf(score float64) uint64 {
	switch {
	case score >= 1<<64:
		return 0
	case score >= 0:
		return uint64(score)
	}
	return uint64(int64(max(score, math.MinInt64)))
}

// Hash returns a valid point's standard geohash, whose latitudes reach the poles. There are no bits for the last
// letter, which is always '0'.
func (p Point) Hash() (text [HashLen]byte) {
	const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	code := interleave(lineOf(p.Longitude, maxLongitude), lineOf(p.Latitude, 90))
	for i := range HashLen - 1 {
		text[i] = alphabet[code>>(2*gridBits-5*(i+1))&31]
	}
	text[HashLen-1] = '0'
	return text
}

// lineOf returns the column or row of an angle between -limit and limit.
func lineOf(degrees, limit float64) uint32 { return uint32((degrees + limit) / (2 * limit) * gridSize) }

// edgeOf returns the angle at which a column or row starts.
func edgeOf(line uint32, limit float64) float64 {
	return float64(float64(line)/gridSize*(2*limit)) - limit
}

func middleOf(line uint32, limit float64) float64 {
	middle := float64((edgeOf(line, limit) + edgeOf(line+1, limit)) / 2)
	if middle > limit {
		return limit
	}
	return middle
}

func interleave(column, row uint32) uint64 { return spread(column)<<1 | spread(row) }

// spread puts a zero above each bit.
func spread(line uint32) uint64 {
	x := uint64(line)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & rowBits
}

// compact is the reverse of spread, and ignores the odd bits.
func compact(x uint64) uint32 {
	x &= rowBits
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return uint32(x | x>>16)
}
