// Bench measures Sorrel beside Redis and Valkey, and prints Markdown tables.
//
//	go run -C bench . [flags] [name regexp]
//
// It needs Linux and two cores. docs/performance.md describes the method. The measurements are in internal/suite, on
// top of internal/rig, and internal/results turns their figures into documents.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/floor"
	"github.com/sorreldb/sorrel/bench/internal/results"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/suite/memory"
	"github.com/sorreldb/sorrel/bench/internal/suite/pauses"
	"github.com/sorreldb/sorrel/bench/internal/suite/replicas"
	"github.com/sorreldb/sorrel/bench/internal/suite/soak"
	"github.com/sorreldb/sorrel/bench/internal/suite/speed"
)

func allGroups() []rig.Group {
	return slices.Concat(speed.Groups(), memory.Groups(), pauses.Groups(), replicas.Groups(), []rig.Group{soak.Group()})
}

func main() {
	var err error
	if len(os.Args) == 3 && os.Args[1] == floor.Command {
		err = floor.Main(os.Args[2])
	} else {
		err = run(parseOptions())
	}
	if err != nil {
		rig.Progress("bench: %v", err)
		os.Exit(1)
	}
}

func run(opts options) error {
	groups, err := selectGroups(opts)
	if err != nil {
		return err
	}
	if opts.list {
		for _, g := range groups {
			for _, j := range g.Jobs {
				fmt.Println(j.Name)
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

	r, err := rig.New(opts.Options, dir)
	if err != nil {
		return err
	}
	if err := measure(r, groups, opts.write); err != nil || opts.writePGO == "" {
		return err
	}
	return writePGO(dir, opts.writePGO)
}

// selectGroups gives the soak alone if it has a length, and otherwise never.
func selectGroups(opts options) ([]rig.Group, error) {
	wanted, err := regexp.Compile(opts.pattern)
	if err != nil {
		return nil, err
	}
	var groups []rig.Group
	for _, g := range allGroups() {
		g.Jobs = slices.DeleteFunc(g.Jobs, func(j rig.Job) bool { return !wanted.MatchString(j.Name) })
		if len(g.Jobs) > 0 && (g.Name == "soak") == (opts.Soak > 0) {
			groups = append(groups, g)
		}
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("no measurement matches %q; -list shows them all", opts.pattern)
	}
	return groups, nil
}

// measure prints, and perhaps writes, each group's tables as soon as it has run.
func measure(r *rig.Rig, groups []rig.Group, write bool) error {
	setup, err := r.Describe()
	if err != nil {
		return err
	}
	fmt.Printf("Measured with %s.\n\n", setup)
	store := results.Store{Groups: allGroups(), Columns: r.Columns, Records: map[string]results.Record{}}
	var failed []string
	for _, g := range groups {
		began := time.Now()
		for _, o := range r.Run(g) {
			if o.Err != nil {
				failed = append(failed, o.Job)
			} else {
				store.Records[o.Job] = results.Record{Job: o.Job, Setup: setup, Rows: o.Rows}
			}
		}
		rig.Progress("%s took %v", g.Name, time.Since(began).Round(time.Second))
		if fmt.Print(store.Tables(g)); write {
			if err := store.Write("..", figures()); err != nil {
				return err
			}
		}
	}
	if !r.OnlySorrel {
		fmt.Print(store.Summary(figures()))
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
		rig.Progress("bench: %v", err)
	}
}
