package geo

import "math"

// Area is a circle or a box around a valid point.
type Area struct {
	Centre Point
	IsBox  bool
	// Radius, or Width and Height, are in units of so many metres. They may be infinite.
	Radius, Width, Height float64
	Unit                  float64
}

// reach returns the metres from the centre to the sides, and to the top and bottom.
func (a *Area) reach() (east, north float64) {
	if a.IsBox {
		return a.Width * a.Unit / 2, a.Height * a.Unit / 2
	}
	return a.Radius * a.Unit, a.Radius * a.Unit
}

// measure returns a point's distance in metres from the centre, and whether the area holds it. A box's width is
// measured between points at the latitude of this one.
func (a *Area) measure(centre position, point Point) (float64, bool) {
	p := point.position()
	east, north := a.reach()
	if a.IsBox && (centre.northing(p) > north || p.distance(position{centre.longitude, p.latitude, p.cosLatitude}) > east) {
		return 0, false
	}
	distance := centre.distance(p)
	return distance, a.IsBox || distance <= east
}

// lines is the columns or the rows from first to last. There are none if last is less than first.
type lines struct{ first, last uint32 }

func (l lines) isEmpty() bool { return l.last < l.first }

func (l lines) within(other lines) lines {
	return lines{max(l.first, other.first), min(l.last, other.last)}
}

// linesBetween returns the lines of the map that lie between two angles, and one more each way for rounding.
func linesBetween(from, to, limit float64) lines {
	margin := 2 * limit / gridSize
	if from, to = max(from-margin, -limit), min(to+margin, limit); to < from {
		return lines{1, 0}
	}
	return lines{lineOf(from, limit), lineOf(to, limit)}
}

// bounds holds all of an area. One that crosses the date line has columns on both sides of the map, the western first.
type bounds struct {
	rows    lines
	columns [2]lines
}

func (a *Area) bounds() bounds {
	const fullTurn = 2 * maxLongitude
	east, north := a.reach()
	lon, lat, rise := a.Centre.Longitude, a.Centre.Latitude, north/earthRadius/radiansPerDegree
	b := bounds{rows: linesBetween(lat-rise, lat+rise, maxLatitude), columns: [2]lines{{0, gridSize}, {1, 0}}}
	sweep, limited := a.sweep(east/earthRadius, math.Abs(lat)+rise)
	if !limited {
		return b
	}
	if lon >= 0 {
		lon -= fullTurn
	}
	for side := range b.columns {
		b.columns[side], lon = linesBetween(lon-sweep, lon+sweep, maxLongitude), lon+fullTurn
	}
	return b
}

// sweep returns the most degrees of longitude between the centre and a point of the area, or false if that is
// close to all of them. It is given the radians of arc that the area reaches east, and its highest latitude.
func (a *Area) sweep(arc, topLatitude float64) (float64, bool) {
	const nearlyOne = 0.999 // past which the arcsine would magnify rounding errors
	parts, latitude := 1.0, a.Centre.Latitude
	if a.IsBox {
		parts, latitude = 2, min(topLatitude, maxLatitude)
	}
	sine := absSin(min(arc/parts, halfPiHi)) / cos(radians(latitude))
	return parts * asin(sine) / radiansPerDegree, sine < nearlyOne
}
