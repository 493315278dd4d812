// Package sorrel runs Sorrel, a replacement for Redis, inside a Go program.
//
// [Open] returns a [DB], in memory or on a directory. It is the whole server: a call runs the same code as a request
// from the network, on the caller's goroutine, with no socket and no encoding.
//
//	db, err := sorrel.Open(sorrel.Options{Dir: "data"})
//	if err != nil {
//		return err
//	}
//	defer db.Close()
//	visits, err := db.IncrBy(ctx, "visits", 1)
//
// [Commands] has methods for the common commands, and [Commands.Do] for any. [DB.Serve] lets Redis clients in too, and
// [DB.Dial] connects one in the same process. Package sorreltest starts a DB for a test.
//
// Everything here is safe for concurrent use. Arguments are copied, and results belong to the caller. A DB changes
// nothing about its process: no signal handler, working directory, resource limit, or setting of Go's runtime.
//
// # Contexts
//
// A context ends a call that has not begun, or that waits: for a key, as BLPOP does, or for CLIENT PAUSE to end. A command
// that has taken effect is always answered, once that effect is durable. So a context's error means that the command did
// nothing.
package sorrel
