package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const (
	smallerElements = 100_000
	largerElements  = 1_000_000
	// There are many commands, and only their order of growth matters.
	turnsPerDuration = 20
)

// An order is a command's documented cost in the size N of its collection,
// with the other terms (members named, elements returned) held constant.
type order string

const (
	constant    order = "O(1)"
	logarithmic order = "O(log N)"
	linear      order = "O(N)"
	sorting     order = "O(N log N)"
)

func (o order) clients() clients {
	if o == constant || o == logarithmic {
		return clients{conns: 1, pipeline: 64}
	}
	return clients{conns: 1, pipeline: 1}
}

// A family is the commands of one type, and the collection that they work on.
type family struct {
	name  string
	fill  string // builds the collection, and any partner that the commands need
	count string // the command that returns the collection's size
	costs []cost
}

// A cost is a request that leaves the collection at its size.
type cost struct {
	name       string
	documented order
	request    string
	want       expectation
}

func (f family) dataset(elements int) dataset {
	return dataset{withName(f.fill, elements), 1, elements}
}

func complexityGroups() []group {
	var groups []group
	for _, f := range families {
		table := &report.Table{
			Title:  "complexity/" + f.name + ": growth in server CPU per command (at 100,000 and at 1M elements)",
			Format: func(v float64) string { return report.Number(v) + "x" },
		}
		g := group{tables: []*report.Table{table}}
		for _, c := range f.costs {
			g.jobs = append(g.jobs, job{"complexity/" + f.name + "/" + c.name, func(b *bench) error {
				cells, err := b.measureGrowth(f, c)
				if err == nil {
					table.Add(fmt.Sprintf("%s, %s", c.name, c.documented), cells)
				}
				return err
			}})
		}
		groups = append(groups, g)
	}
	return groups
}

func (b *bench) measureGrowth(f family, c cost) ([]report.Cell, error) {
	// A family's commands share their servers, because loading takes longer than measuring.
	if len(b.servers) == 0 {
		if err := b.preload(f.dataset(smallerElements)); err != nil {
			return nil, err
		}
		d := f.dataset(largerElements)
		if err := b.sweepAll(d.fill, b.space(d), noNulls); err != nil {
			return nil, err
		}
	}
	smaller, err := b.measureCost(f, c, smallerElements)
	if err != nil {
		return nil, err
	}
	larger, err := b.measureCost(f, c, largerElements)
	if err != nil {
		return nil, err
	}
	return b.row(func(i int) report.Cell {
		return report.Cell{Value: larger[i] / smaller[i], Note: report.Time(smaller[i]) + ", " + report.Time(larger[i])}
	}), nil
}

// measureCost returns each server's nanoseconds of CPU per command.
func (b *bench) measureCost(f family, c cost, elements int) ([]float64, error) {
	d := f.dataset(elements)
	t, err := b.newTrial(workload{c.name, d, withName(c.request, elements), c.documented.clients(), c.want})
	if err != nil {
		return nil, err
	}
	defer t.close()
	rounds, err := t.run(b.rounds, load.Plan{Duration: b.duration / turnsPerDuration})
	if err != nil {
		return nil, err
	}
	var costs []float64
	for _, samples := range rounds {
		costs = append(costs, float64(time.Second)/report.Median(samples, sample.perCPUSecond))
	}
	return costs, all(b.servers, func(s *server.Server) error {
		size, err := s.Int(f.count, withName("@", elements))
		// SPOP's refills repeat, and the few that are still there add nothing.
		if want := b.space(d).Elements; err == nil && (size > want || size < want*9/10) {
			err = fmt.Errorf("the collection went from %d to %d elements", want, size)
		}
		return err
	})
}

// withName replaces @ in a template with the name of the collection of a given
// size. Both sizes live side by side in each server.
func withName(text string, elements int) string {
	return strings.ReplaceAll(text, "@", "size"+strconv.Itoa(elements))
}
