// Package server accepts connections and moves their bytes.
//
// One state machine (conn, driven by a turn) takes bytes in and gives bytes out: it parses a batch, runs it,
// and leaves the replies to be flushed. Three thin drivers feed it. On Linux there is a loop per core, on
// io_uring or epoll; anywhere, there is a goroutine per connection on package net.
// On a loop, TLS is a layer of that machine (tlsLayer), so the drivers know nothing of it.
//
// A conn belongs to its driver. Other goroutines reach it only by posting a function to its home, or by
// pushing bytes to its client (package push), which the conn takes between two replies.
//
// A Session is a client in the same process. Its commands run on its caller's goroutine, and it has a conn only for its
// pushes, its limits and its end.
package server
