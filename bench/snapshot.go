package main

import (
	"fmt"
	"math"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// snapshotSlice is how long the load runs between two looks at the server.
const snapshotSlice = 250 * time.Millisecond

// A snapshotCost is what one BGSAVE did to a server under load.
type snapshotCost struct {
	took   time.Duration
	growth float64     // of its memory at the peak, as a share of what it was
	paced  load.Result // the latencies of all slices
}

func snapshotGroup() group {
	memory := &report.Table{Title: "snapshot: memory added during BGSAVE, under SET flat out (time taken)", Format: report.Percent}
	tail := &report.Table{Title: "snapshot: p99.9 during BGSAVE, at a fixed rate (the slowest)", Format: report.Time, Goal: report.Lower}
	measure := func(name string, data []dataset, args ...string) job {
		return job{"snapshot/" + name, func(b *bench) error {
			defer b.addArgs(args, args)()
			return b.measureSnapshot(name, data, memory, tail)
		}}
	}
	manyKeys := []dataset{{fill: texts.fill, keys: 10_000_000}}
	return group{tables: []*report.Table{memory, tail}, jobs: []job{
		measure("10M-keys", manyKeys),
		measure("10M-keys-always", manyKeys, append(journalled("always"), "--auto-aof-rewrite-percentage", "0")...),
		measure("5M-member-set", []dataset{texts, hugeSet}),
	}}
}

// measureSnapshot saves some datasets while the first is written to.
func (b *bench) measureSnapshot(name string, data []dataset, memory, tail *report.Table) error {
	w := workload{name, data[0], data[0].fill, pipelined, noNulls}
	if err := b.preload(w.data); err != nil {
		return err
	}
	for _, idle := range data[1:] {
		if err := b.sweepAll(idle.fill, b.space(idle), noZeros); err != nil {
			return err
		}
	}
	t, err := b.newTrial(w)
	if err != nil {
		return err
	}
	defer t.close()
	flatOut, err := t.run(1, load.Plan{Duration: snapshotSlice})
	if err != nil {
		return err
	}
	rate := math.Inf(1)
	for _, samples := range flatOut {
		rate = min(rate, latencyLoad*samples[0].perSecond())
	}
	full, err := each(b.servers, func(s *server.Server) (snapshotCost, error) { return t.duringSnapshot(s, 0) })
	if err != nil {
		return err
	}
	paced, err := each(b.servers, func(s *server.Server) (snapshotCost, error) { return t.duringSnapshot(s, rate) })
	if err != nil {
		return err
	}
	memory.Add(name, b.row(func(i int) report.Cell {
		return report.Cell{Value: full[i].growth, Note: report.Time(float64(full[i].took))}
	}))
	tail.Add(fmt.Sprintf("%s at %s/s", name, report.Count(rate)), b.row(func(i int) report.Cell {
		return report.Cell{Value: float64(paced[i].paced.Latency(99.9)), Note: report.Time(float64(paced[i].paced.Latency(100)))}
	}))
	return nil
}

// duringSnapshot loads a server at a rate, or flat out if that is 0, from BGSAVE until the snapshot is done.
func (t *trial) duringSnapshot(s *server.Server, rate float64) (cost snapshotCost, err error) {
	before, err := s.Footprint()
	if err != nil {
		return cost, err
	}
	began := time.Now()
	if _, err := s.Do("BGSAVE"); err != nil {
		return cost, err
	}
	for saving := true; saving; cost.took = time.Since(began) {
		slice, err := t.turn(s, load.Plan{Duration: snapshotSlice, Rate: rate})
		if err != nil {
			return cost, err
		}
		if rate > 0 {
			cost.paced.AddLatencies(slice.Result)
		} else if now, err := s.Footprint(); err == nil { // a child may have just ended
			cost.growth = max(cost.growth, now/before-1)
		}
		info, err := s.Info("persistence")
		if err != nil {
			return cost, err
		}
		saving = info["rdb_bgsave_in_progress"] == "1"
	}
	return cost, nil
}
