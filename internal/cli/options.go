package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
)

// options is the command line. The usage text describes each field.
type options struct {
	connectOptions
	layout
	command []string
	given   map[string]bool

	lastFromInput, stopAtError, cluster, version bool
	inputTag, script, showPushes                 string
	repeat                                       int64
	interval                                     time.Duration

	scan, bigKeys, memKeys, prefixes, dryRun, pipe, stat, latency bool
	pattern, doomed, separator                                    string
	count, depth, top                                             int
	pipeTimeout                                                   time.Duration
}

func parseOptions(args []string, toTerminal bool) (*options, error) {
	o := &options{given: map[string]bool{}, pipeTimeout: 30 * time.Second, showPushes: "no", layout: layout{style: raw}}
	if toTerminal {
		o.style, o.showPushes = annotated, "yes"
	}
	flags := o.flags()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	o.command = flags.Args()
	flags.Visit(func(f *flag.Flag) { o.given[f.Name] = true })
	o.resp3 = o.resp3 || o.style == asJSON && !o.given["2"]
	return o, o.check()
}

// Flags returns the options' names, for a shell to complete.
func Flags() (names []string) {
	new(options).flags().VisitAll(func(f *flag.Flag) { names = append(names, "--"[:min(len(f.Name), 2)]+f.Name) })
	return names
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.declare(flags)
	for name, field := range map[string]*bool{
		"x": &o.lastFromInput, "e": &o.stopAtError, "c": &o.cluster, "v": &o.version, "version": &o.version,
		"scan": &o.scan, "bigkeys": &o.bigKeys, "memkeys": &o.memKeys, "prefixes": &o.prefixes, "dry-run": &o.dryRun,
		"pipe": &o.pipe, "stat": &o.stat, "latency": &o.latency,
	} {
		flags.BoolVar(field, name, false, "")
	}
	for name, s := range map[string]style{"raw": raw, "no-raw": annotated, "csv": asCSV, "json": asJSON} {
		flags.BoolFunc(name, "", func(string) error {
			o.style = s
			return nil
		})
	}
	flags.StringVar(&o.inputTag, "X", "", "")
	flags.StringVar(&o.script, "eval", "", "")
	flags.StringVar(&o.showPushes, "show-pushes", o.showPushes, "")
	flags.StringVar(&o.betweenElements, "d", "\n", "")
	flags.StringVar(&o.afterReply, "D", "\n", "")
	flags.StringVar(&o.pattern, "pattern", "*", "")
	flags.StringVar(&o.doomed, "delete", "", "")
	flags.StringVar(&o.separator, "separator", ":", "")
	flags.Int64Var(&o.repeat, "r", 1, "")
	flags.IntVar(&o.count, "count", 1000, "")
	flags.IntVar(&o.depth, "depth", 1, "")
	flags.IntVar(&o.top, "top", 20, "")
	flags.Func("i", "", seconds(&o.interval))
	flags.Func("pipe-timeout", "", seconds(&o.pipeTimeout))
	return flags
}

func seconds(field *time.Duration) func(string) error {
	const most = 1e9
	return func(text string) error {
		if n, err := strconv.ParseFloat(text, 64); err == nil && 0 <= n && n <= most {
			*field = time.Duration(n * float64(time.Second))
			return nil
		}
		return errors.New("not a number of seconds")
	}
}

func (o *options) check() error {
	tools := slices.DeleteFunc([]string{"scan", "bigkeys", "memkeys", "prefixes", "delete", "pipe", "stat", "latency", "eval"},
		func(name string) bool { return !o.given[name] })
	switch {
	case len(tools) > 1:
		return fmt.Errorf("--%s and --%s cannot be used together", tools[0], tools[1])
	case len(tools) == 1 && tools[0] != "eval" && len(o.command) > 0:
		// Most likely the shell has expanded a pattern, or the options after this word would be ignored.
		return fmt.Errorf("--%s takes no command, but %q follows", tools[0], o.command[0])
	case o.dryRun && !o.given["delete"]:
		return errors.New("--dry-run is only for --delete")
	case o.given["delete"] && o.given["pattern"]:
		return errors.New("--delete takes its pattern itself, not from --pattern")
	case o.given["2"] && o.given["3"]:
		return errors.New("-2 and -3 cannot be used together")
	case o.lastFromInput && o.given["X"]:
		return errors.New("-x and -X cannot be used together")
	case o.showPushes != "yes" && o.showPushes != "no":
		return errors.New("--show-pushes takes yes or no")
	case o.port < 1 || o.port > 65535:
		return errors.New("-p takes a port from 1 to 65535")
	}
	return nil
}
