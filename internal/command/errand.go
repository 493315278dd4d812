package command

import "github.com/sorreldb/sorrel/internal/engine"

type errandOutcome struct{ err error }

// errand runs work that waits for the disk or the gate, while the command holds nothing, not even an executor.
// The handler must return its error. It is then run again, and gets work's error from the same call.
// work must not use the Call, and the Call must not be Nested.
func (c *Call) errand(work func() error) error {
	client := c.Client
	if outcome := client.errand; outcome != nil {
		client.errand = nil
		return outcome.err
	}
	return engine.RetryAfter(func() { client.errand = &errandOutcome{work()} })
}

// backFromErrand reports whether the handler is being run again, to finish its errand.
func (c *Call) backFromErrand() bool { return c.Client.errand != nil }

// replyOKAfter is errand for a command that has no more to say.
func (c *Call) replyOKAfter(work func() error) error {
	if err := c.errand(work); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}
