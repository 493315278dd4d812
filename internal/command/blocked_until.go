package command

import (
	"context"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
)

// blockUntil makes the client wait for something other than a key. wait runs on a goroutine of its own, until its
// context ends, and reports whether the client has waited enough. answer writes the reply then, or at the timeout.
// The call needs a Tx, and must not be Nested. The handler must return its result.
func (c *Call) blockUntil(timeout time.Duration, answer func(*resp.Writer), wait func(context.Context) bool) error {
	ctx, cancel := context.WithCancel(context.Background())
	b := &Blocked{client: c.Client, reply: resp.Writer{RESP3: c.Client.RESP3, Typed: c.Reply.Typed}, answer: answer, cancel: cancel}
	b.begin(c.Tx, timeout)
	go func() {
		if wait(ctx) {
			b.interrupt(nil)
		}
	}()
	return b
}
