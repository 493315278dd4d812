package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
)

// latencyLoad is the fixed arrival rate, as a share of the slowest server's throughput.
const latencyLoad = 0.5

var percentiles = []float64{50, 99, 99.9}

type speedTables struct {
	perSecond, perCPUSecond *report.Table
	latency                 []*report.Table // one for each of percentiles
}

func speedGroup(name string, workloads []workload) group {
	tables := speedTables{
		perSecond: &report.Table{
			Title: name + ": commands a second (load generator busy)", Format: report.Count, Goal: report.Higher,
		},
		perCPUSecond: &report.Table{
			Title: name + ": commands per server CPU second (server busy)", Format: report.Count, Goal: report.Higher,
		},
	}
	for _, p := range percentiles {
		tables.latency = append(tables.latency, &report.Table{
			Title: fmt.Sprintf("%s: p%v latency at a fixed rate", name, p), Format: report.Time, Goal: report.Lower,
		})
	}
	g := group{tables: append([]*report.Table{tables.perSecond, tables.perCPUSecond}, tables.latency...)}
	for _, w := range workloads {
		g.jobs = append(g.jobs, job{name + "/" + w.name, func(b *bench) error { return b.measureSpeed(w, tables) }})
	}
	return g
}

func (b *bench) measureSpeed(w workload, tables speedTables) error {
	if err := b.preload(w.data); err != nil {
		return err
	}
	if err := b.loadScript(w); err != nil {
		return err
	}
	t, err := b.newTrial(w)
	if err != nil {
		return err
	}
	defer t.close()

	flatOut, err := t.run(b.rounds, load.Plan{Duration: b.duration})
	if err != nil {
		return err
	}
	if err := b.checkSameKeyCount(); err != nil {
		return err
	}
	if b.latency {
		rate := math.Inf(1)
		for _, samples := range flatOut {
			rate = min(rate, latencyLoad*report.Median(samples, sample.perSecond))
		}
		paced, err := t.run(b.rounds, load.Plan{Duration: b.duration, Rate: rate})
		if err != nil {
			return err
		}
		for i, p := range percentiles {
			latency := func(s sample) float64 { return float64(s.Latency(p)) }
			tables.latency[i].Add(fmt.Sprintf("%s at %s/s", w.name, report.Count(rate)), b.row(func(i int) report.Cell {
				return report.Cell{Value: report.Median(paced[i], latency)}
			}))
		}
	}
	tables.perSecond.Add(w.name, b.rateRow(flatOut, sample.perSecond, sample.loadShare))
	tables.perCPUSecond.Add(w.name, b.rateRow(flatOut, sample.perCPUSecond, sample.serverShare))
	return nil
}

func (b *bench) rateRow(samples [][]sample, rate, share func(sample) float64) []report.Cell {
	return b.row(func(i int) report.Cell {
		return report.Cell{
			Value: report.Median(samples[i], rate),
			Note:  fmt.Sprintf("%.0f%%", 100*report.Median(samples[i], share)),
		}
	})
}

// checkSameKeyCount catches a server that loses keys, and a workload that adds
// them for as long as it runs.
func (b *bench) checkSameKeyCount() error {
	counts, err := each(b.servers, keyCount)
	if err == nil && slices.Min(counts) != slices.Max(counts) {
		err = fmt.Errorf("the servers ended with different numbers of keys: %v", counts)
	}
	return err
}
