// Bench measures Sorrel beside Redis and Valkey, and prints Markdown tables.
//
//	go run -C bench . [flags] [name regexp]
//
// It needs Linux and two cores. docs/performance.md describes the method.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/sorreldb/sorrel/bench/internal/report"
)

// A group is a set of measurements that share their result tables.
type group struct {
	tables []*report.Table
	jobs   []job
}

// A job is one measurement. It adds a row to some of its group's tables.
type job struct {
	name string
	run  func(b *bench) error
}

func allGroups() []group {
	return slices.Concat([]group{commandsGroup()}, speedGroups(), memoryGroups(), []group{
		idleGroup(), reclaimGroup(), stallGroup(), connectionsGroup(), restartGroup(), stallsGroup(), evictionGroup(),
		snapshotGroup(), majorityGroup(), replicationGroup(), moveGroup(), routingGroup(),
	}, complexityGroups())
}

func main() {
	if err := run(parseOptions()); err != nil {
		progress("bench: %v", err)
		os.Exit(1)
	}
}

func run(opts options) error {
	groups, err := selectGroups(opts.pattern)
	if err != nil {
		return err
	}
	if opts.list {
		for _, g := range groups {
			for _, j := range g.jobs {
				fmt.Println(j.name)
			}
		}
		return nil
	}

	dir, err := os.MkdirTemp("", "sorrel-bench-")
	if err != nil {
		return err
	}
	defer remove(dir)
	go removeOnSignal(dir)

	b, err := newBench(opts, dir)
	if err != nil {
		return err
	}
	if err := b.printSetup(); err != nil {
		return err
	}
	if err := b.runGroups(groups); err != nil || opts.writePGO == "" {
		return err
	}
	return writePGO(dir, opts.writePGO)
}

func selectGroups(pattern string) ([]group, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	var groups []group
	for _, g := range allGroups() {
		g.jobs = slices.DeleteFunc(g.jobs, func(j job) bool { return !wanted.MatchString(j.name) })
		if len(g.jobs) > 0 {
			groups = append(groups, g)
		}
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("no measurement matches %q; -list shows them all", pattern)
	}
	return groups, nil
}

// runGroups carries on past a failure, so that it does not cost a long run.
func (b *bench) runGroups(groups []group) error {
	var failed []string
	for _, g := range groups {
		for _, j := range g.jobs {
			progress("%s", j.name)
			if err := j.run(b); err != nil {
				progress("%s failed: %v", j.name, err)
				failed = append(failed, j.name)
				b.stopServers()
			}
		}
		b.stopServers()
		for _, table := range g.tables {
			fmt.Print(table.Markdown(b.columns))
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed, and left out of the tables: %v", failed)
	}
	return nil
}

// removeOnSignal leaves the servers to the kernel, which kills them with their parent.
func removeOnSignal(dir string) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
	<-signals
	remove(dir)
	os.Exit(1)
}

func remove(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		progress("bench: %v", err)
	}
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}
