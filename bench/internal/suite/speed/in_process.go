package speed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// inProcessGroup measures what has no socket.
func inProcessGroup() rig.Group {
	g := rig.Group{Name: "in-process"}
	calls := g.Table("calls a second of the Go API, beside one client's round trips to a peer", report.Count, report.Higher)
	cores := g.Table("work of two cores over one, without sockets", report.Times, report.Unranked)
	start := g.Table("time of sorreltest.Start and its clean-up", report.Time, report.Unranked)
	cores.Columns, start.Columns = report.SubjectsOnly, report.SubjectsOnly
	g.Add("api", func(r *rig.Rig) error { return measureAPI(r, calls) })
	g.Add("cores", func(r *rig.Rig) error {
		times, err := goBenchmark(r, "./internal/server", "Socketless/./cores")
		for _, name := range slices.Sorted(maps.Keys(times)) {
			if command, ok := strings.CutSuffix(name, "/cores=1"); ok {
				cores.Add(strings.TrimPrefix(command, "Socketless/"), forSubjects(r, times[name]/times[command+"/cores=2"]))
			}
		}
		return err
	})
	g.Add("start", func(r *rig.Rig) error {
		times, err := goBenchmark(r, "./sorreltest", "StartAndClose")
		if err == nil {
			start.Add("start", forSubjects(r, times["StartAndClose"]))
		}
		return err
	})
	return g
}

// forSubjects gives a figure to every column of Sorrel's, since no I/O driver has a part in it.
func forSubjects(r *rig.Rig, value float64) []report.Cell {
	return slices.Repeat([]report.Cell{{Value: value}}, len(r.Columns.Subjects))
}

// measureAPI calls the library that this program was built with.
func measureAPI(r *rig.Rig, table *report.Table) error {
	if err := r.Hold(texts); err != nil {
		return err
	}
	db, err := sorrel.Open(sorrel.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // it has no files
	ctx, keys := context.Background(), make([]string, r.Scaled(rig.Texts.Keys))
	calls := []func(key string) error{
		func(key string) error { _, err := db.Get(ctx, key); return err },
		func(key string) error { return db.Set(ctx, key, "fourteen bytes", 0) },
	}
	for i := range keys {
		keys[i] = fmt.Sprintf("key:%010d", i)
	}
	for _, i := range rand.Perm(len(keys)) {
		if err := calls[1](keys[i]); err != nil {
			return err
		}
	}
	for i, w := range getAndSet("api", texts, rig.One) {
		samples, err := r.FlatOut(w.trial())
		if err != nil {
			return err
		}
		rates := make([]float64, r.Rounds)
		for round := range rates {
			began := time.Now()
			for _, key := range keys {
				if err := calls[i](key); err != nil {
					return err
				}
			}
			rates[round] = float64(len(keys)) / time.Since(began).Seconds()
		}
		row := forSubjects(r, report.Median(rates, func(rate float64) float64 { return rate }))
		for _, peer := range samples[len(row):] {
			row = append(row, report.Cell{Value: report.Median(peer, rig.Sample.PerSecond)})
		}
		table.Add(w.name, row)
	}
	return nil
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op`)

// goBenchmark runs benchmarks that need a package's private parts, and returns the nanoseconds of each.
func goBenchmark(r *rig.Rig, pkg, pattern string) (map[string]float64, error) {
	r.Stop()
	cmd := exec.Command("go", "test", "-C", "..", pkg, "-run", "^$", "-bench", pattern, "-benchtime", (2 * r.Duration).String())
	output, err := server.RunOnBothCores(cmd, r.Specs[0].Core)
	times := map[string]float64{}
	for _, line := range benchmarkLine.FindAllStringSubmatch(output, -1) {
		times[line[1]], _ = strconv.ParseFloat(line[2], 64) // the pattern has checked it
	}
	if err != nil || len(times) == 0 {
		return nil, errors.Join(fmt.Errorf("%v gave no figures:\n%s", cmd.Args, output), err)
	}
	return times, nil
}
