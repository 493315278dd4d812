package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/sorreldb/sorrel/internal/sleep"
	"github.com/sorreldb/sorrel/internal/version"
)

// Streams are the program's standard files. Those that are terminals must be an *os.File.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// errReported makes the exit status 1 for a failure that the user has already been shown.
var errReported = errors.New("a command failed")

// program is one run.
type program struct {
	*options
	in          io.Reader
	out, errOut *output
	session     session
}

// Run is the whole program, given the arguments after "cli". It returns the exit status: 1 after any error or error
// reply, and 2 for wrong usage. It ends early if ctx does.
func Run(ctx context.Context, args []string, streams Streams) int {
	p := &program{in: streams.In, out: newOutput(streams.Out), errOut: newOutput(streams.Err)}
	var err error
	switch p.options, err = parseOptions(args, p.out.terminal); {
	case errors.Is(err, flag.ErrHelp):
		p.out.print(usage)
		return 0
	case err != nil:
		p.errOut.printf("sorrel cli: %v\nFor the options, run: sorrel cli --help\n", err)
		return 2
	case p.version:
		p.out.printf("sorrel cli %s\n", version.Sorrel)
		return 0
	}
	defer p.session.close()
	defer context.AfterFunc(ctx, p.session.close)()
	if err = errors.Join(p.run(ctx), p.out.err); err == nil {
		return 0
	}
	p.report(err)
	return 1
}

func (p *program) run(ctx context.Context) (err error) {
	if p.session.target, err = p.target(); err != nil {
		return err
	}
	if p.showPushes == "yes" {
		p.session.onPush = p.printPush
	}
	mode := p.mode()
	if mode == nil {
		return p.converse(ctx)
	}
	if _, err := p.session.connect(ctx); err != nil {
		return err
	}
	return mode(ctx)
}

// mode returns nil for the prompt, which can do without a server.
func (p *program) mode() func(context.Context) error {
	switch {
	case p.scan:
		return p.listKeys
	case p.pipe:
		return p.pipeInput
	case p.stat:
		return p.showStats
	case p.latency:
		return p.measureLatency
	case p.bigKeys, p.memKeys:
		return p.findBigKeys
	case p.given["delete"]:
		return p.deleteKeys
	case p.prefixes:
		return p.showPrefixes
	case p.script != "", len(p.command) > 0:
		return p.runArguments
	case !isTerminal(p.in):
		return p.runInput
	}
	return nil
}

func (p *program) report(err error) {
	if !errors.Is(err, errReported) {
		p.errOut.printf("%v\n", err)
	}
}

// interruptible returns a context that Ctrl-C ends, instead of the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt)
}

func pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		sleep.For(ctx, d)
	}
	return ctx.Err()
}

// humanBytes is in the style of INFO.
func humanBytes(n int64) string {
	if n < 1024 {
		return fmt.Sprintf("%dB", n)
	}
	size, units := float64(n)/1024, "KMGT"
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f%c", size, units[0])
}
