package main

import (
	"flag"
	"os"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/rig"
)

type options struct {
	rig.Options
	pattern     string
	list, write bool
	writePGO    string
}

func parseOptions() options {
	var o options
	flag.BoolVar(&o.list, "list", false, "print the names of the selected measurements and stop")
	flag.StringVar(&o.Sorrel, "sorrel", "", "`path` of Sorrel (default: build ../cmd/sorrel)")
	flag.StringVar(&o.Redis, "redis", "redis-server", "`path` of Redis")
	flag.StringVar(&o.Valkey, "valkey", "valkey-server", "`path` of Valkey")
	flag.StringVar(&o.Drivers, "drivers", "", "Sorrel's I/O drivers to compare, as a `list` such as io_uring,epoll,net")
	flag.Func("sorrel-args", "more `arguments` for Sorrel, split at spaces", func(s string) error {
		o.SorrelArgs = append(o.SorrelArgs, strings.Fields(s)...)
		return nil
	})
	flag.Func("sorrel-env", "a `NAME=value` for Sorrel's environment; may be repeated", func(s string) error {
		o.SorrelEnv = append(o.SorrelEnv, s)
		return nil
	})
	flag.BoolVar(&o.OnlySorrel, "only-sorrel", false, "leave out the peers and print each process id, for profiling")
	flag.StringVar(&o.writePGO, "write-pgo", "", "profile Sorrel alone, and write the merged profile to `path`")
	flag.IntVar(&o.Rounds, "rounds", 3, "rounds of each timed measurement")
	flag.DurationVar(&o.Duration, "duration", 300*time.Millisecond, "length of a server's turn in a round")
	flag.DurationVar(&o.Settle, "settle", 10*time.Second, "wait before resident memory is read")
	flag.BoolVar(&o.Latency, "latency", true, "measure latency at a fixed arrival rate, in the groups that have it")
	flag.Float64Var(&o.Scale, "scale", 1, "`factor` on the amount of data, for a quick trial")
	flag.DurationVar(&o.Soak, "soak", 0, "run only the soak, for this long")
	flag.BoolVar(&o.write, "write", false, "merge the figures into results.jsonl, and rewrite the docs that show them")
	flag.Usage = func() {
		rig.Progress("Usage: go run -C bench . [flags] [name regexp]")
		flag.PrintDefaults()
	}
	flag.Parse()

	switch {
	case flag.NArg() > 1:
		rig.Progress("bench: give one name pattern, after the flags")
		os.Exit(2)
	case o.Rounds < 1 || o.Duration < time.Millisecond || o.Scale <= 0:
		rig.Progress("bench: -rounds and -scale must be positive, and -duration at least 1ms")
		os.Exit(2)
	case o.write && (o.Scale != 1 || o.OnlySorrel || o.Drivers != "" || o.writePGO != "" || !o.Latency):
		rig.Progress("bench: -write needs the usual columns and rows: no -scale, -only-sorrel, -drivers, -write-pgo or -latency=false")
		os.Exit(2)
	}
	if o.writePGO != "" {
		o.OnlySorrel, o.Latency = true, false
		o.SorrelEnv = append(o.SorrelEnv, "SORREL_CPUPROFILE="+profileName)
	}
	o.pattern = flag.Arg(0)
	return o
}
