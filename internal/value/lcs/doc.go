// Package lcs finds the longest common subsequence of two byte strings and,
// where there are several, the one that Redis's LCS command picks.
//
// In the textbook table, cell (i, j) is the length for a[:i] and b[:j]. Along a
// row it rises by 0 or 1, so a row fits in one bit per cell, and one addition
// gives 64 cells of the next row (Allison and Dix; Crochemore and others).
//
// Time grows with len(a) × len(b) / 64, and it is the caller that limits it.
package lcs
