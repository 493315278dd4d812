package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const slotCount = 16384

var movedTexts = dataset{fill: texts.fill, keys: 2_000_000}

// A move is how long it took until the second group served half the slots, and the longest wait of a writer meanwhile.
type move struct{ took, pause time.Duration }

// A method is a way to move half the slots.
type method struct {
	name string
	run  func(*twoGroups) error
	// slow methods have one round.
	slow bool
}

var redisMethods = []method{
	{"redis-cli --cluster reshard", func(c *twoGroups) error { return c.reshard() }, true},
	{"reshard --cluster-pipeline 1000", func(c *twoGroups) error { return c.reshard("--cluster-pipeline", "1000") }, true},
	{"CLUSTER MIGRATION", (*twoGroups).migrate, false},
}

func moveGroup() group {
	took := &report.Table{Title: "cluster/move: time to move half of 2M keys, against each of Redis's methods", Format: report.Time, Goal: report.Lower}
	pause := &report.Table{Title: "cluster/move: a writer's longest wait, median of the rounds (worst round)", Format: report.Time}
	g := group{tables: []*report.Table{took, pause}}
	for _, shape := range []topology{{"1-node", 1, journalled("always")}, {"3-nodes", trioSize, journalled("always")}, {"1-node-redis-without-log", 1, nil}} {
		g.jobs = append(g.jobs, job{"cluster/move/" + shape.name, func(b *bench) error {
			moves, redis := make([][]move, len(b.specs)), len(b.columns.Subjects)
			for i := range redis {
				var err error
				if moves[i], err = b.measureMoves(b.specs[i], shape, method{run: (*twoGroups).add}, true); err != nil {
					return err
				}
			}
			for _, m := range redisMethods {
				if !b.onlySorrel {
					var err error
					if moves[redis], err = b.measureMoves(b.specs[redis], shape, m, false); err != nil {
						return err
					}
				}
				took.Add(shape.name+", "+m.name, b.row(func(i int) report.Cell { return moveCell(moves[i], func(m move) time.Duration { return m.took }) }))
				pause.Add(shape.name+", "+m.name, b.row(func(i int) report.Cell { return moveCell(moves[i], func(m move) time.Duration { return m.pause }) }))
			}
			return nil
		}})
	}
	return g
}

func moveCell(moves []move, figure func(move) time.Duration) report.Cell {
	if len(moves) == 0 {
		return report.Cell{Value: math.NaN()}
	}
	var worst time.Duration
	for _, m := range moves {
		worst = max(worst, figure(m))
	}
	return report.Cell{Value: report.Median(moves, func(m move) float64 { return float64(figure(m)) }), Note: report.Time(float64(worst))}
}

func (b *bench) measureMoves(spec server.Spec, shape topology, m method, ours bool) (moves []move, _ error) {
	b.stopServers()
	for len(moves) == 0 || len(moves) < b.rounds && !m.slow {
		c := &twoGroups{spec: spec}
		err := c.start(shape, ours)
		if err == nil {
			moves = append(moves, move{})
			moves[len(moves)-1], err = b.measureMove(c, m)
		}
		if c.stop(); err != nil {
			return nil, fmt.Errorf("%s %s: %w", spec.Name, m.name, err)
		}
	}
	return moves, nil
}

func (b *bench) measureMove(c *twoGroups, m method) (move, error) {
	space := b.space(movedTexts)
	if err := sweep(c.leader(0), movedTexts.fill, space, noNulls); err != nil {
		return move{}, err
	}
	w, err := newSlotWriter(c.leader(0), c.leader(1))
	if err != nil {
		return move{}, err
	}
	defer w.close()
	if err := c.groups[0].awaitLevel(); err != nil {
		return move{}, err
	}
	if b.onlySorrel {
		progress("  the source is process %d, and the target %d", c.leader(0).PID(), c.leader(1).PID())
	}
	stop, began := w.start(), time.Now()
	err = m.run(c)
	took := time.Since(began)
	pause, writeErr := stop()
	if err := errors.Join(err, writeErr); err != nil {
		return move{}, err
	}
	return move{took, pause}, c.awaitHalves(space.Keys + len(w.keys))
}

func routingGroup() group {
	rate := &report.Table{Title: "cluster/routing: commands per CPU second of a node that serves every slot", Format: report.Count, Goal: report.Higher}
	cost := &report.Table{Title: "cluster/routing: what that costs against cluster-enabled no, median of the rounds", Format: report.Percent}
	g := group{tables: []*report.Table{rate, cost}}
	for _, w := range []workload{
		{"get", texts, "GET key:{key}", pipelined, noNulls},
		{"set", texts, texts.fill, pipelined, noNulls},
		{"hset", small(hashFill), hashFill, pipelined, noNulls},
		{"get-unpipelined", texts, "GET key:{key}", unpipelined, noNulls},
	} {
		g.jobs = append(g.jobs, job{"cluster/routing/" + w.name, func(b *bench) error {
			samples, err := b.measureRouting(w)
			if err != nil {
				return err
			}
			single, node := samples[:len(b.specs)], samples[len(b.specs):]
			rate.Add(w.name, b.rateRow(node, sample.perCPUSecond, sample.serverShare))
			cost.Add(w.name, b.row(func(i int) report.Cell {
				var costs []float64
				for round, s := range node[i] {
					costs = append(costs, 1-s.perCPUSecond()/single[i][round].perCPUSecond())
				}
				return report.Cell{Value: report.Median(costs, func(cost float64) float64 { return cost })}
			}))
			return nil
		}})
	}
	return g
}

// measureRouting returns the samples of each server alone, and then of each as a cluster's only node.
func (b *bench) measureRouting(w workload) ([][]sample, error) {
	if err := b.startServers(); err != nil {
		return nil, err
	}
	for i, spec := range b.specs {
		s, err := startLoneNode(spec, i < len(b.columns.Subjects))
		if s != nil {
			b.servers = append(b.servers, s)
		}
		if err != nil {
			return nil, err
		}
		if b.onlySorrel {
			progress("  %s in a cluster is process %d", s.Name, s.PID())
		}
	}
	if err := b.sweepAll(w.data.fill, b.space(w.data), noNulls); err != nil {
		return nil, err
	}
	t, err := b.newTrial(w)
	if err != nil {
		return nil, err
	}
	defer t.close()
	return t.run(b.rounds, load.Plan{Duration: b.duration})
}
