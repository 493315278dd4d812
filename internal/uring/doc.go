// Package uring is the little of Linux's io_uring that a socket loop needs. It needs Linux 6.1.
//
// A Ring belongs to the thread that opened it, so the goroutine must be locked to that thread.
package uring
