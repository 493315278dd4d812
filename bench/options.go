package main

import (
	"flag"
	"os"
	"strings"
	"time"
)

type options struct {
	pattern string
	list    bool

	sorrel, redis, valkey string
	drivers               string
	sorrelArgs, sorrelEnv []string
	onlySorrel            bool
	writePGO              string

	rounds           int
	duration, settle time.Duration
	latency          bool
	scale            float64
}

func parseOptions() options {
	var o options
	flag.BoolVar(&o.list, "list", false, "print the names of the selected measurements and stop")
	flag.StringVar(&o.sorrel, "sorrel", "", "`path` of Sorrel (default: build ../cmd/sorrel)")
	flag.StringVar(&o.redis, "redis", "redis-server", "`path` of Redis")
	flag.StringVar(&o.valkey, "valkey", "valkey-server", "`path` of Valkey")
	flag.StringVar(&o.drivers, "drivers", "", "Sorrel's I/O drivers to compare, as a `list` such as io_uring,epoll,net")
	flag.Func("sorrel-args", "more `arguments` for Sorrel, split at spaces", func(s string) error {
		o.sorrelArgs = append(o.sorrelArgs, strings.Fields(s)...)
		return nil
	})
	flag.Func("sorrel-env", "a `NAME=value` for Sorrel's environment; may be repeated", func(s string) error {
		o.sorrelEnv = append(o.sorrelEnv, s)
		return nil
	})
	flag.BoolVar(&o.onlySorrel, "only-sorrel", false, "leave out the peers and print each process id, for profiling")
	flag.StringVar(&o.writePGO, "write-pgo", "", "profile Sorrel alone, and write the merged profile to `path`")
	flag.IntVar(&o.rounds, "rounds", 3, "rounds of each timed measurement")
	flag.DurationVar(&o.duration, "duration", 400*time.Millisecond, "length of a server's turn in a round")
	flag.DurationVar(&o.settle, "settle", 10*time.Second, "wait before resident memory is read")
	flag.BoolVar(&o.latency, "latency", true, "follow the throughput rounds with rounds at a fixed arrival rate")
	flag.Float64Var(&o.scale, "scale", 1, "`factor` on the amount of data, for a quick trial")
	flag.Usage = func() {
		progress("Usage: go run -C bench . [flags] [name regexp]")
		flag.PrintDefaults()
	}
	flag.Parse()

	switch {
	case flag.NArg() > 1:
		progress("bench: give one name pattern, after the flags")
		os.Exit(2)
	case o.rounds < 1 || o.duration < time.Millisecond || o.scale <= 0:
		progress("bench: -rounds and -scale must be positive, and -duration at least 1ms")
		os.Exit(2)
	}
	if o.writePGO != "" {
		o.onlySorrel, o.latency = true, false
		o.sorrelEnv = append(o.sorrelEnv, "SORREL_CPUPROFILE="+profileName)
	}
	o.pattern = flag.Arg(0)
	return o
}
