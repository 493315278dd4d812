package pauses

import (
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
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

func snapshotGroup() rig.Group {
	g := rig.Group{Name: "snapshot"}
	added := g.Table("memory added during BGSAVE, under SET flat out (time taken)", report.Percent, report.Unranked)
	tail := g.Table("p99.9 during BGSAVE, at a fixed rate (the slowest)", report.Time, report.Lower)
	loading := g.Table("time from a start until the data is loaded (CPU time)", report.Time, report.Lower)
	manyKeys := rig.Holding(rig.Texts.Sized(10_000_000, 0))
	g.Add("10m-keys", func(r *rig.Rig) error { return measureSnapshot(r, "10M keys", manyKeys, added, tail) })
	g.Add("restart", func(r *rig.Rig) error { return measureRestart(r, "10M keys", manyKeys, loading) })
	g.Add("5m-member-set", func(r *rig.Rig) error {
		return measureSnapshot(r, "a set of 5M members", rig.Holding(rig.Texts, hugeSet), added, tail)
	})
	return g
}

// measureSnapshot saves some datasets while the first is written to.
func measureSnapshot(r *rig.Rig, name string, setup rig.Setup, added, tail *report.Table) error {
	if err := r.Hold(setup); err != nil {
		return err
	}
	t, err := r.NewTrial(rig.Overwriting(setup.Data[0], rig.Pipelined))
	if err != nil {
		return err
	}
	defer t.Close()
	flatOut, err := t.Run(1, load.Plan{Duration: snapshotSlice})
	if err != nil {
		return err
	}
	rate := rig.PacedRate(flatOut)
	full, err := rig.Each(r.Servers, func(s *server.Server) (snapshotCost, error) { return duringSnapshot(t, s, 0) })
	if err != nil {
		return err
	}
	paced, err := rig.Each(r.Servers, func(s *server.Server) (snapshotCost, error) { return duringSnapshot(t, s, rate) })
	if err != nil {
		return err
	}
	added.Add(name, r.Row(func(i int) report.Cell {
		return report.Cell{Value: full[i].growth, Note: report.Time(float64(full[i].took))}
	}))
	tail.Add(fmt.Sprintf("%s at %s/s", name, report.Count(rate)), r.Row(func(i int) report.Cell {
		return report.Cell{Value: float64(paced[i].paced.Latency(99.9)), Note: report.Time(float64(paced[i].paced.Latency(100)))}
	}))
	return nil
}

// duringSnapshot loads a server at a rate, or flat out if that is 0, from BGSAVE until the snapshot is done.
func duringSnapshot(t *rig.Trial, s *server.Server, rate float64) (cost snapshotCost, err error) {
	before, err := s.Footprint()
	if err != nil {
		return cost, err
	}
	began := time.Now()
	if _, err := s.Do("BGSAVE"); err != nil {
		return cost, err
	}
	for saving := true; saving; cost.took = time.Since(began) {
		slice, err := t.Turn(s, load.Plan{Duration: snapshotSlice, Rate: rate})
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
