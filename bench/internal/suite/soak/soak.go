package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const (
	intervals = 10
	// The last few intervals are compared with as many after the first, in which the expiring data builds up.
	compared     = 3
	samplePeriod = 250 * time.Millisecond
)

// An interval has the peaks of what is sampled, and the latencies of all its requests.
type interval struct{ resident, disk, files, p50, p99 float64 }

// A gauge may grow by a factor, and by some more, before that counts as drift.
type gauge struct {
	name         string
	of           func(interval) float64
	format       func(float64) string
	factor, more float64
}

var gauges = []gauge{
	{"resident memory", func(i interval) float64 { return i.resident }, report.Megabytes, 1.1, 0},
	{"disk use", func(i interval) float64 { return i.disk }, report.Megabytes, 1.25, 0},
	{"open files", func(i interval) float64 { return i.files }, func(n float64) string { return fmt.Sprint(n) }, 1, clientCount},
	{"p50", func(i interval) float64 { return i.p50 }, report.Time, 2, 0},
	{"p99", func(i interval) float64 { return i.p99 }, report.Time, 3, 0},
}

// Group returns the soak.
func Group() rig.Group {
	g := rig.Group{Name: "soak"}
	// The columns are the gauges, which have formats of their own, so the figures stand in the notes.
	table := g.Table("peaks and latencies of Sorrel in each tenth of the time", nil, report.Unranked)
	table.Columns = func(report.Columns) (c report.Columns) {
		for _, gauge := range gauges {
			c.Subjects = append(c.Subjects, gauge.name)
		}
		return c
	}
	g.Add("default-settings", func(r *rig.Rig) error { return run(r, table) })
	return g
}

func run(r *rig.Rig, table *report.Table) error {
	spec := r.Specs[0]
	spec.KeepDefaults = true
	s, err := spec.Start()
	if err != nil {
		return err
	}
	defer s.Stop()
	for _, d := range lasting {
		if err := rig.Sweep(d.Fill, r.Space(d), rig.NoNulls, s); err != nil {
			return err
		}
	}
	t, err := newTraffic(s.Addr, r.Space(lasting[0]))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop(nil)
	for range clientCount {
		clients.Go(func() { stop(t.runClient(ctx)) })
	}

	var seen []interval
	for len(seen) < intervals {
		i, err := watch(ctx, s, t, r.Soak/intervals)
		if err != nil {
			return s.Explain(err)
		}
		seen = append(seen, i)
		addRow(table, "until "+(r.Soak*time.Duration(len(seen))/intervals).String(), i)
	}
	return errors.Join(drift(seen), checkBusy(s))
}

func watch(ctx context.Context, s *server.Server, t *traffic, length time.Duration) (peak interval, _ error) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(samplePeriod) {
		resident, err := s.Resident()
		files, filesErr := s.OpenFiles()
		if err := cmp.Or(context.Cause(ctx), err, filesErr); err != nil {
			return peak, err
		}
		peak.resident, peak.disk, peak.files = max(peak.resident, resident), max(peak.disk, s.DiskUse()), max(peak.files, float64(files))
	}
	latencies := t.takeLatencies()
	if len(latencies) == 0 {
		return peak, fmt.Errorf("no reply came in %v", length)
	}
	peak.p50, peak.p99 = float64(latencies[len(latencies)/2]), float64(latencies[len(latencies)*99/100])
	return peak, nil
}

func addRow(table *report.Table, name string, i interval) {
	var cells []report.Cell
	line := name
	for _, g := range gauges {
		cells = append(cells, report.Cell{Value: g.of(i), Note: g.format(g.of(i))})
		line += ", " + g.name + " " + g.format(g.of(i))
	}
	table.Add(name, cells)
	rig.Progress("  %s", line)
}

// drift compares the highest of the early intervals with the lowest of the late ones. A leak raises them all, and a busy
// machine or the sawtooth of compaction only some.
func drift(seen []interval) (err error) {
	for _, g := range gauges {
		order := func(a, b interval) int { return cmp.Compare(g.of(a), g.of(b)) }
		early, late := g.of(slices.MaxFunc(seen[1:1+compared], order)), g.of(slices.MinFunc(seen[len(seen)-compared:], order))
		if late > early*g.factor+g.more {
			err = errors.Join(err, fmt.Errorf("%s went from %s to %s", g.name, g.format(early), g.format(late)))
		}
	}
	return err
}

// checkBusy fails a soak that has not tried what it is for.
func checkBusy(s *server.Server) error {
	info, err := s.Info("default")
	if err != nil {
		return err
	}
	rig.Progress("  %s commands, %s connections, %s expired keys, %s compactions, %s snapshots, %s s of CPU in the program and %s s in the kernel",
		info["total_commands_processed"], info["total_connections_received"], info["expired_keys"], info["aof_rewrites"], info["rdb_saves"],
		info["used_cpu_user"], info["used_cpu_sys"])
	if info["expired_keys"] == "0" || info["aof_rewrites"] == "0" && info["rdb_saves"] == "0" {
		return errors.New("no key expired, or the journal was never compacted; soak for longer")
	}
	return nil
}
