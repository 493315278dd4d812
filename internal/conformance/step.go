package conformance

import (
	"fmt"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

type protocol int

const (
	resp2 protocol = 2
	resp3 protocol = 3
)

var protocols = []protocol{resp2, resp3}

func (p protocol) String() string { return fmt.Sprintf("RESP%d", int(p)) }
func (p protocol) hello() words   { return words{"HELLO", strconv.Itoa(int(p))} }

// A step is a command and the way that its reply is judged.
type step struct {
	command words
	comparison
}

func stepOf(command ...string) step { return step{command, ruleFor(command).comparison} }

// A comparison judges replies that may rightly differ. Its zero value demands
// identical bytes.
type comparison struct {
	match func(*exchange) bool
	// Witnesses are reads sent to the subject just before and after the command,
	// so that match knows what, say, a random member had to be drawn from.
	before, after func(words) []words
	// ownErrors allows an error to have different words.
	ownErrors bool
}

// An exchange is a step with its outcome. The subject is the server under test.
type exchange struct {
	step
	want, got testkit.Reply // from Redis, from the subject
	witnesses []testkit.Reply
	// slack bounds how far apart in time the two servers may have acted.
	slack time.Duration
}

func (x *exchange) agrees() bool {
	switch {
	case x.want.Raw == x.got.Raw && x.after == nil:
		return true
	case x.want.Type != x.got.Type || x.want.Null != x.got.Null:
		return false
	case x.want.IsError():
		return x.ownErrors || x.want.Raw == x.got.Raw
	}
	return x.match != nil && x.match(x)
}

func (x *exchange) witness(i int) testkit.Reply {
	if i >= len(x.witnesses) {
		return testkit.Reply{}
	}
	return x.witnesses[i]
}

func (x *exchange) String() string {
	want, got := x.want.String(), x.got.String()
	// Show long replies from shortly before they part.
	common := 0
	for common < min(len(want), len(got)) && want[common] == got[common] {
		common++
	}
	if common > 200 {
		want, got = "..."+want[common-60:], "..."+got[common-60:]
	}
	return fmt.Sprintf("%v\n  Redis:  %.400s\n  Sorrel: %.400s", x.command, want, got)
}

func (s step) witnessCommands() (before, after []words) {
	if s.before != nil {
		before = s.before(s.command)
	}
	if s.after != nil {
		after = s.after(s.command)
	}
	return before, after
}

// send queues the step for the subject, between its witnesses.
func (s step) send(subject *testkit.Client) {
	before, after := s.witnessCommands()
	for _, command := range append(append(before, s.command), after...) {
		subject.Send(command...)
	}
}

// receive collects the replies to what send queued.
func (x *exchange) receive(subject *testkit.Client) error {
	before, after := x.witnessCommands()
	for i := range len(before) + 1 + len(after) {
		reply, err := subject.TryReceive()
		if err != nil {
			return fmt.Errorf("%v: Sorrel: %w", x.command, err)
		}
		if i == len(before) {
			x.got = reply
		} else {
			x.witnesses = append(x.witnesses, reply)
		}
	}
	return nil
}

// stepsOf plans a written case. Inside a transaction nothing has a witness,
// which would be queued along with it.
func stepsOf(commands []words) []step {
	steps := make([]step, len(commands))
	queueing := false
	for i, command := range commands {
		switch command.name() {
		case "multi":
			queueing = true
		case "exec", "discard", "reset":
			queueing = false
		}
		if steps[i].command = command; !queueing {
			steps[i] = stepOf(command...)
		}
	}
	return steps
}
