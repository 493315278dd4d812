package geo

import (
	"math"
	"slices"
)

// A cell is a square of the grid whose side is 1<<shift lines, for some shift. It is named by its first line >> shift.
type cell struct{ column, row uint32 }

func cellOf(p Point, shift uint) cell {
	return cell{lineOf(p.Longitude, maxLongitude) >> shift, lineOf(p.Latitude, maxLatitude) >> shift}
}

// neighbour returns a cell that is up to one step away, going round the edges of the map.
func (c cell) neighbour(east, north int, shift uint) cell {
	mask := uint32(gridSize>>shift - 1)
	if east != 0 {
		c.column = (c.column + uint32(east)) & mask
	}
	if north != 0 {
		c.row = (c.row + uint32(north)) & mask
	}
	return c
}

func linesOfCell(index uint32, shift uint) lines { return lines{index << shift, (index+1)<<shift - 1} }

// cellShift returns the size of cell by which Redis orders the members of an area: nine of them about cover it.
func (a *Area) cellShift() uint {
	const halfEquator = 20037726.37 // in metres, on the Mercator map
	metres := a.Radius * a.Unit
	if a.IsBox {
		metres = math.Sqrt(float64(a.Width/2*(a.Width/2))+float64(a.Height/2*(a.Height/2))) * a.Unit
	}
	if metres == 0 {
		return a.widenedShift(0)
	}
	// The first doubling of the reach that is at least half the equator.
	fraction, exponent := math.Frexp(min(metres, halfEquator))
	wantedFraction, wantedExponent := math.Frexp(halfEquator)
	bits := wantedExponent - exponent - 1
	if fraction < wantedFraction {
		bits++
	}
	for _, narrowing := range [...]float64{66, 80} {
		if math.Abs(a.Centre.Latitude) > narrowing {
			bits--
		}
	}
	return a.widenedShift(uint(gridBits - min(max(bits, 1), gridBits)))
}

// widenedShift doubles the cells if the centre's neighbours fall short of a rough outline of the area.
func (a *Area) widenedShift(shift uint) uint {
	east, north := a.reach()
	lon, lat, rise := a.Centre.Longitude, a.Centre.Latitude, north/earthRadius/radiansPerDegree
	top := lat + rise
	if lat < 0 {
		top = lat - rise
	}
	sweep := east / earthRadius / math.Cos(radians(top)) / radiansPerDegree
	middle := cellOf(a.Centre, shift)
	low, high := middle.neighbour(-1, -1, shift), middle.neighbour(1, 1, shift)
	short := edgeOf((high.row+1)<<shift, maxLatitude) < lat+rise || edgeOf(low.row<<shift, maxLatitude) > lat-rise ||
		edgeOf((high.column+1)<<shift, maxLongitude) < lon+sweep || edgeOf(low.column<<shift, maxLongitude) > lon-sweep
	if short && shift < gridBits-1 {
		shift++
	}
	return shift
}

// appendCells appends each cell that a search must read, in order.
func (a *Area) appendCells(cells []cell, b *bounds, shift uint) []cell {
	add := func(c cell) {
		if !slices.Contains(cells, c) {
			cells = append(cells, c)
		}
	}
	middle := cellOf(a.Centre, shift)
	for _, step := range [...][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
		add(middle.neighbour(step[0], step[1], shift))
	}
	for _, columns := range b.columns {
		for column := columns.first >> shift; !columns.isEmpty() && column <= columns.last>>shift; column++ {
			for row := b.rows.first >> shift; row <= b.rows.last>>shift; row++ {
				add(cell{column, row})
			}
		}
	}
	return cells
}

// A patch is the part of a cell that is within an area's bounds, in the form that scores can be compared with:
// the bits of a row or a column keep their order when they are spread.
type patch struct{ low, high uint64 } // the codes of two corners

func (b *bounds) patchOf(c cell, shift uint) (patch, bool) {
	rows, own := b.rows.within(linesOfCell(c.row, shift)), linesOfCell(c.column, shift)
	columns, eastern := b.columns[0].within(own), b.columns[1].within(own)
	if columns.isEmpty() {
		columns = eastern
	} else if !eastern.isEmpty() {
		columns.last = eastern.last
	}
	if rows.isEmpty() || columns.isEmpty() {
		return patch{}, false
	}
	return patch{low: interleave(columns.first, rows.first), high: interleave(columns.last, rows.last)}, true
}

// holds tests all four sides with one branch: a difference that is negative has its top bit set.
func (p patch) holds(code uint64) bool {
	row, column := code&rowBits, code&columnBits
	return int64((row-p.low&rowBits)|(p.high&rowBits-row)|(column-p.low&columnBits)|(p.high&columnBits-column)) >= 0
}
