// Package geo keeps places in a sorted set, and finds those in a circle or a box.
//
// The map is a grid of 2^26 columns of longitude and 2^26 rows of latitude, and a member's score interleaves the
// bits of its column and row, as Redis's does. So a square cell of any size is one range of scores. The east and
// north edges of the map are themselves one more column and row.
//
// A search takes the cell of its centre and the eight around it, of the size and in the order that Redis does, since
// that is the order of an unsorted reply. It then takes any other cell that the area reaches. Most members of a cell
// are turned down by comparing their scores with the area's bounds, before any trigonometry.
//
// Distances can be stored with all their digits, so they must not depend on the processor. Each product in one
// is converted to float64, which stops Go from fusing it with a sum, and the package has its own trigonometry.
package geo
