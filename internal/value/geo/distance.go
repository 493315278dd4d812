package geo

import (
	"math"

	"github.com/sorreldb/sorrel/internal/number"
)

const (
	// earthRadius is that of the sphere on which Redis measures, in metres.
	earthRadius      = 6372797.560856
	radiansPerDegree = math.Pi / 180

	// MaxDistanceLen is room enough for AppendDistance.
	MaxDistanceLen = 24
)

// A position is a point made ready for measuring.
type position struct{ longitude, latitude, cosLatitude float64 }

func radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

func (p Point) position() position {
	latitude := radians(p.Latitude)
	return position{radians(p.Longitude), latitude, cos(latitude)}
}

// Distance returns the metres between two valid points, along a great circle.
func Distance(from, to Point) float64 { return from.position().distance(to.position()) }

// distance is the haversine formula, with each step rounded where Redis's results show it to be.
func (a position) distance(b position) float64 {
	east := absSin(float64((b.longitude - a.longitude) / 2))
	if east == 0 {
		return a.northing(b)
	}
	north := absSin(float64((b.latitude - a.latitude) / 2))
	return float64(2 * earthRadius * asin(math.Sqrt(float64(north*north)+float64(a.cosLatitude*b.cosLatitude*east*east))))
}

// northing returns the metres between two points' latitudes.
func (a position) northing(b position) float64 {
	return float64(earthRadius * math.Abs(b.latitude-a.latitude))
}

// AppendDistance appends a distance with four decimal places.
func AppendDistance(dst []byte, distance float64) []byte {
	const scale = 10_000
	n := int64(math.RoundToEven(distance * scale))
	dst = number.AppendInt(dst, n/scale)
	point := len(dst)
	dst = number.AppendInt(dst, scale+n%scale)
	dst[point] = '.'
	return dst
}
