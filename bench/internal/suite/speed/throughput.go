package speed

import (
	"fmt"
	"slices"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
)

// A workload is a row of a timed group. It runs on the first dataset of its setup. Neighbours with the same setup share
// their servers, so each must leave the data fit for the next.
type workload struct {
	name    string
	setup   rig.Setup
	request string // see package template
	clients rig.Clients
	want    rig.Expectation
}

func (w workload) trial() rig.Workload {
	return rig.Workload{Data: w.setup.Data[0], Request: w.request, Clients: w.clients, Want: w.want}
}

// extras are the tables that a group has besides that of commands per CPU second.
type extras int

const (
	byClock extras = 1 << iota
	withLatency
)

// Latency has many short rounds, so that the median is of those that nothing else on the machine has disturbed.
const latencyRoundsFactor, latencyTurnDivisor = 5, 3

func timed(name string, workloads []workload, wanted extras) rig.Group {
	g := rig.Group{Name: name}
	perCPUSecond := g.Table("commands per server CPU second (server busy)", report.Count, report.Higher)
	perSecond := g.Table("commands a second (load generator busy)", report.Count, report.Higher)
	latency := g.Table("p99 latency at a fixed rate (p50; p99.9)", report.Time, report.Lower)
	for _, w := range workloads {
		g.Add(w.name, func(r *rig.Rig) error {
			t, err := w.begin(r)
			if err != nil {
				return err
			}
			defer t.Close()
			flatOut, err := t.Run(r.Rounds, load.Plan{Duration: r.Duration})
			if err != nil {
				return err
			}
			perCPUSecond.Add(w.name, rig.RateRow(flatOut, rig.Sample.PerCPUSecond, rig.Sample.ServerShare))
			if wanted&byClock != 0 {
				perSecond.Add(w.name, rig.RateRow(flatOut, rig.Sample.PerSecond, rig.Sample.LoadShare))
			}
			if wanted&withLatency != 0 && r.Latency {
				if err := measureLatency(r, t, w.name, rig.PacedRate(flatOut), latency); err != nil {
					return err
				}
			}
			return checkSameKeyCount(r)
		})
	}
	return g
}

func (w workload) begin(r *rig.Rig) (*rig.Trial, error) {
	if err := r.Hold(w.setup); err != nil {
		return nil, err
	}
	return r.NewTrial(w.trial())
}

func measureLatency(r *rig.Rig, t *rig.Trial, name string, rate float64, table *report.Table) error {
	paced, err := t.Run(r.Rounds*latencyRoundsFactor, load.Plan{Duration: r.Duration / latencyTurnDivisor, Rate: rate})
	if err != nil {
		return err
	}
	table.Add(fmt.Sprintf("%s at %s/s", name, report.Count(rate)), r.Row(func(i int) report.Cell {
		at := func(percentile float64) float64 {
			return report.Median(paced[i], func(s rig.Sample) float64 { return float64(s.Latency(percentile)) })
		}
		return report.Cell{Value: at(99), Note: report.Time(at(50)) + "; " + report.Time(at(99.9))}
	}))
	return nil
}

// checkSameKeyCount catches a server that loses keys, and a workload that adds
// them for as long as it runs.
func checkSameKeyCount(r *rig.Rig) error {
	counts, err := rig.Each(r.Servers, rig.KeyCount)
	if err == nil && slices.Min(counts) != slices.Max(counts) {
		err = fmt.Errorf("the servers ended with different numbers of keys: %v", counts)
	}
	return err
}
