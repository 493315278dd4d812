// Package futex lets one thread wake another through the kernel alone. Between threads that are tied to their goroutines,
// Go's scheduler takes several more switches to do that.
//
// A goroutine in Wait keeps its P. Where there are no futexes, Wait returns at once.
package futex
