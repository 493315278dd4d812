// Package number reads and prints numbers exactly as Redis does: 64-bit
// integers, doubles, and the 80-bit floats of INCRBYFLOAT.
//
// Package strconv differs in both directions. It accepts "+1", "01" and "nan",
// and for some doubles, such as 1e23, it prints other digits. Results here are
// the same on every architecture, and everyday values allocate nothing.
//
// ExactSum and ExactProduct are the steps from which others build functions that round as C's do.
package number
