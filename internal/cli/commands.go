package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	maxRedirections = 16
	// maxInputBytes bounds an argument or a line from standard input.
	maxInputBytes = 1 << 30
	// byteOrderMark starts a text file that was saved on Windows.
	byteOrderMark = "\ufeff"
)

var errQuit = errors.New("the user has quit")

// runArguments runs the command that is on the command line.
func (p *program) runArguments(ctx context.Context) error {
	args, err := p.withInput(slices.Clone(p.command))
	if err != nil {
		return err
	}
	if p.script != "" {
		source, err := os.ReadFile(p.script)
		if err != nil {
			return err
		}
		script, keys := strings.TrimPrefix(string(source), byteOrderMark), slices.Index(args, ",")
		if keys < 0 {
			keys = len(args)
		}
		args = slices.Concat([]string{"EVAL", script, strconv.Itoa(keys)}, args[:keys], args[min(keys+1, len(args)):])
	}
	return p.runRepeatedly(ctx, args, p.repeat)
}

// withInput applies -x and -X.
func (p *program) withInput(args []string) ([]string, error) {
	at := len(args)
	if p.lastFromInput {
		args = append(args, "")
	} else if !p.given["X"] {
		return args, nil
	} else if at = slices.Index(args, p.inputTag); at < 0 {
		return nil, fmt.Errorf("no argument is %q, the tag of -X", p.inputTag)
	}
	var text strings.Builder
	if n, err := io.Copy(&text, io.LimitReader(p.in, maxInputBytes+1)); err != nil {
		return nil, err
	} else if n > maxInputBytes {
		return nil, fmt.Errorf("standard input has more than %s", humanBytes(maxInputBytes))
	}
	args[at] = text.String()
	return args, nil
}

// goesOnAfter reports whether more commands may follow an outcome. They may not once the connection has been lost.
func (p *program) goesOnAfter(err error) bool {
	return p.out.err == nil && (err == nil || errors.Is(err, errReported) && !p.stopAtError)
}

// runInput runs the lines of standard input.
func (p *program) runInput(ctx context.Context) (outcome error) {
	lines := bufio.NewScanner(p.in)
	lines.Buffer(nil, maxInputBytes)
	for lines.Scan() {
		if err := p.runLine(ctx, strings.TrimPrefix(lines.Text(), byteOrderMark)); errors.Is(err, errQuit) {
			break
		} else if !p.goesOnAfter(err) {
			return err
		} else if err != nil {
			outcome = err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading standard input: %w", err)
	}
	return outcome
}

func splitLine(line string) (args []string, ok bool) {
	words, ok := resp.SplitWords([]byte(line), nil)
	for _, word := range words {
		args = append(args, string(word))
	}
	return args, ok
}

// runLine runs a line as typed: one of the prompt's own words, or a command, perhaps after a count.
func (p *program) runLine(ctx context.Context, line string) error {
	args, ok := splitLine(line)
	if !ok {
		p.out.print("Invalid argument(s)\n")
		return errReported
	}
	if len(args) == 0 {
		return nil
	}
	switch name := strings.ToLower(args[0]); {
	case name == "quit" || name == "exit":
		return errQuit
	case name == "clear" && len(args) == 1:
		p.out.control(clearScreen)
		return nil
	case name == "help" || name == "?":
		p.out.print(newCatalog().help(args[1:]))
		return nil
	}
	if times, err := strconv.ParseInt(args[0], 10, 64); err == nil && times > 0 && len(args) > 1 {
		return p.runRepeatedly(ctx, args[1:], times)
	}
	return p.runRepeatedly(ctx, args, 1)
}

// runRepeatedly goes on for ever if times is negative.
func (p *program) runRepeatedly(ctx context.Context, args []string, times int64) (outcome error) {
	for ; times != 0; times-- {
		if err := p.runCommand(ctx, args); !p.goesOnAfter(err) {
			return err
		} else if err != nil {
			outcome = err
		}
		if times != 1 {
			if err := pause(ctx, p.interval); err != nil {
				return err
			}
		}
	}
	return outcome
}

func (p *program) runCommand(ctx context.Context, args []string) error {
	name := strings.ToLower(args[0])
	for range maxRedirections {
		conn, err := p.session.send(ctx, args)
		if err != nil {
			return err
		}
		receive := conn.Reply
		if isSubscription(name) {
			receive = conn.Receive // in RESP3 its replies are pushes
		}
		reply, err := receive()
		if err != nil {
			if err = p.session.lost(err); name == "shutdown" && errors.Is(err, errServerClosed) {
				return nil
			}
			return err
		}
		r, redirected := p.session.redirectionIn(reply)
		if !redirected || !p.cluster {
			p.session.follow(args, reply)
			return p.conclude(conn, args, reply)
		}
		if len(p.command) == 0 && p.script == "" {
			p.out.printf("-> Redirected to slot [%s] located at %s\n", r.slot, r.addr)
		}
		if err := p.session.move(ctx, r); err != nil {
			return err
		}
	}
	return fmt.Errorf("the cluster redirected the command %d times", maxRedirections)
}

func isSubscription(name string) bool {
	return slices.Contains([]string{"subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe"}, name)
}

// conclude prints a command's reply, and any more that the command causes.
func (p *program) conclude(conn *client.Conn, args []string, reply client.Reply) error {
	name, l := strings.ToLower(args[0]), p.layout
	if reply.IsError() && p.stopAtError {
		p.errOut.printf("%s\n", reply.Text)
		return errReported
	}
	if name == "monitor" && l.style == annotated {
		l.style = raw
	}
	if repliesInProse(args) {
		l = layout{style: raw, betweenElements: p.betweenElements}
	}
	p.out.write(l.format(reply))
	switch {
	case reply.IsError():
		return errReported
	case p.session.inTransaction:
		return nil
	case isSubscription(name) && strings.Contains(name, "unsub"):
		return p.printMore(conn, l, max(len(args)-2, 0))
	case isSubscription(name) || name == "monitor":
		if p.errOut.terminal {
			p.errOut.print("Listening. Press Ctrl-C to stop.\n")
		}
		return p.printMore(conn, l, -1)
	}
	return nil
}

// printMore goes on for ever if count is negative.
func (p *program) printMore(conn *client.Conn, l layout, count int) error {
	for ; count != 0 && p.out.err == nil; count-- {
		reply, err := conn.Receive()
		if err != nil {
			return p.session.lost(err)
		}
		p.out.write(l.format(reply))
	}
	return nil
}

// repliesInProse reports whether a command's reply is lines for a person, which are printed as they are in any style.
func repliesInProse(args []string) bool {
	if name := strings.ToLower(args[0]); name == "info" || name == "lolwut" {
		return true
	}
	switch strings.ToLower(strings.Join(args[:min(len(args), 2)], " ")) {
	case "client list", "client info", "memory doctor", "memory malloc-stats", "debug htstats", "debug htstats-key":
		return true
	case "cluster nodes", "cluster info", "latency doctor":
		return len(args) == 2
	case "latency graph":
		return len(args) == 3
	}
	return false
}

func (p *program) printPush(push client.Reply) {
	if p.style == annotated && len(push.Items) == 2 && push.Items[0].Text == "invalidate" && len(push.Items[1].Items) > 0 {
		p.out.printf("-> invalidate: '%s'\n", strings.Join(push.Items[1].Strings(), "', '"))
	} else {
		p.out.write(p.format(push))
	}
}
