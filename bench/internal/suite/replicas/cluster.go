package replicas

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const slotCount = 16384

var movedTexts = rig.Texts.Sized(2_000_000, 0)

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

func moveGroup() rig.Group {
	g := rig.Group{Name: "cluster/move"}
	took := g.Table("time to move half of 2M keys, against each of Redis's methods", report.Time, report.Lower)
	pause := g.Table("a writer's longest wait in any round (median of the rounds)", report.Time, report.Unranked)
	for _, shape := range []topology{{"1-node", 1, rig.Journalled("always")}, {"3-nodes", trioSize, rig.Journalled("always")}, {"1-node-redis-without-log", 1, nil}} {
		g.Add(shape.name, func(r *rig.Rig) error {
			moves, redis := make([][]move, len(r.Specs)), len(r.Columns.Subjects)
			for i := range redis {
				var err error
				if moves[i], err = measureMoves(r, r.Specs[i], shape, method{run: (*twoGroups).add}, true); err != nil {
					return err
				}
			}
			for _, m := range redisMethods {
				if !r.OnlySorrel {
					var err error
					if moves[redis], err = measureMoves(r, r.Specs[redis], shape, m, false); err != nil {
						return err
					}
				}
				took.Add(shape.name+", "+m.name, r.Row(func(i int) report.Cell { return tookCell(moves[i]) }))
				pause.Add(shape.name+", "+m.name, r.Row(func(i int) report.Cell { return pauseCell(moves[i]) }))
			}
			return nil
		})
	}
	return g
}

func tookCell(moves []move) report.Cell {
	if len(moves) == 0 {
		return report.Cell{Absent: true}
	}
	return report.Cell{Value: report.Median(moves, func(m move) float64 { return float64(m.took) })}
}

func pauseCell(moves []move) report.Cell {
	if len(moves) == 0 {
		return report.Cell{Absent: true}
	}
	worst := slices.MaxFunc(moves, func(a, b move) int { return cmp.Compare(a.pause, b.pause) })
	return report.Cell{Value: float64(worst.pause), Note: report.Time(report.Median(moves, func(m move) float64 { return float64(m.pause) }))}
}

func measureMoves(r *rig.Rig, spec server.Spec, shape topology, m method, ours bool) (moves []move, _ error) {
	r.Stop()
	for len(moves) == 0 || len(moves) < r.Rounds && !m.slow {
		c := &twoGroups{spec: spec}
		err := c.start(shape, ours)
		if err == nil {
			moves = append(moves, move{})
			moves[len(moves)-1], err = measureMove(r, c, m)
		}
		if c.stop(); err != nil {
			return nil, fmt.Errorf("%s %s: %w", spec.Name, m.name, err)
		}
	}
	return moves, nil
}

func measureMove(r *rig.Rig, c *twoGroups, m method) (move, error) {
	space := r.Space(movedTexts)
	if err := rig.Sweep(movedTexts.Fill, space, rig.NoNulls, c.leader(0)); err != nil {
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
	if r.OnlySorrel {
		rig.Progress("  the source is process %d, and the target %d", c.leader(0).PID(), c.leader(1).PID())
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

func routingGroup() rig.Group {
	g := rig.Group{Name: "cluster/routing"}
	rate := g.Table("commands per CPU second of a node that serves every slot (server busy)", report.Count, report.Higher)
	cost := g.Table("what that costs against cluster-enabled no, median of the rounds", report.Percent, report.Unranked)
	get := func(c rig.Clients) rig.Workload {
		return rig.Workload{Data: rig.Texts, Request: "GET key:{key}", Clients: c}
	}
	for _, w := range []row{
		{"get", get(rig.Pipelined)},
		{"get-unpipelined", get(rig.Unpipelined)},
		{"set", rig.Overwriting(rig.Texts, rig.Pipelined)},
		{"hset", rig.Overwriting(rig.Hashes, rig.Pipelined)},
	} {
		g.Add(w.name, func(r *rig.Rig) error {
			samples, err := measureRouting(r, w.Workload)
			if err != nil {
				return err
			}
			single, node := samples[:len(r.Specs)], samples[len(r.Specs):]
			rate.Add(w.name, rig.RateRow(node, rig.Sample.PerCPUSecond, rig.Sample.ServerShare))
			cost.Add(w.name, r.Row(func(i int) report.Cell {
				var costs []float64
				for round, s := range node[i] {
					costs = append(costs, 1-s.PerCPUSecond()/single[i][round].PerCPUSecond())
				}
				return report.Cell{Value: report.Median(costs, func(cost float64) float64 { return cost })}
			}))
			return nil
		})
	}
	return g
}

// measureRouting returns the samples of each server alone, and then of each as a cluster's only node.
func measureRouting(r *rig.Rig, w rig.Workload) ([][]rig.Sample, error) {
	nodes := r.Fork("nodes")
	if err := errors.Join(r.Hold(rig.Holding(w.Data)), nodes.Hold(rig.LoneNode(w.Data))); err != nil {
		return nil, err
	}
	return r.FlatOut(w, nodes.Servers...)
}
