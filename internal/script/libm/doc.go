// Package libm has the functions of C's math library whose results scripts see.
//
// Package math is often a unit or two out in the last place, and that shows:
// to its Pow, ten to the 308th is not 1e308. The GNU C library nearly always
// gives the nearest double. So these functions work in pairs of doubles, to 70
// bits or more, and round once. A NaN has the sign that C gives it on x86-64,
// because Lua prints it.
package libm
