package replicas

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// A standby is a primary with a replica, and a lone server to compare them with. All three share the servers' core.
type standby struct {
	lone, pair trio
}

// A standbySample is one turn of each, with the CPU time of each server.
type standbySample struct{ lone, primary, replica rig.Sample }

func replicationGroup() rig.Group {
	g := rig.Group{Name: "replication"}
	g.Table("commands per CPU second of a primary with one replica", report.Count, report.Higher)
	g.Table("commands per CPU second of its replica", report.Count, report.Higher)
	g.Table("what the replica costs the primary, in commands per CPU second", report.Percent, report.Unranked)
	figures := []func(standbySample) float64{
		func(s standbySample) float64 { return s.primary.PerCPUSecond() },
		func(s standbySample) float64 { return s.replica.PerCPUSecond() },
		func(s standbySample) float64 { return 1 - s.primary.PerCPUSecond()/s.lone.PerCPUSecond() },
	}
	for _, w := range []row{
		{"set", rig.Overwriting(rig.Texts, rig.Pipelined)},
		{"hset", rig.Overwriting(rig.Hashes, rig.Pipelined)},
	} {
		g.Add(w.name, func(r *rig.Rig) error {
			samples, err := measureStandbys(r, w.Workload)
			for i := 0; i < len(figures) && err == nil; i++ {
				g.Tables[i].Add(w.name, r.Row(func(column int) report.Cell {
					return report.Cell{Value: report.Median(samples[column], figures[i])}
				}))
			}
			return err
		})
	}
	return g
}

func measureStandbys(r *rig.Rig, w rig.Workload) ([][]standbySample, error) {
	r.Stop()
	var primaries []*server.Server
	standbys := map[*server.Server]*standby{}
	for _, spec := range r.Specs {
		s := new(standby)
		defer s.lone.stop()
		defer s.pair.stop()
		if err := s.start(spec, w, r.Space(w.Data)); err != nil {
			return nil, fmt.Errorf("%s: %w", spec.Name, err)
		}
		if r.OnlySorrel {
			rig.Progress("  the primary is process %d, and its replica %d", s.pair.servers[0].PID(), s.pair.servers[1].PID())
		}
		primaries, standbys[s.pair.servers[0]] = append(primaries, s.pair.servers[0]), s
	}
	turn := func(s *server.Server) (standbySample, error) { return standbys[s].turn(r.Duration, w.Want) }
	if _, err := rig.Each(primaries, turn); err != nil { // to warm up
		return nil, err
	}
	return rig.Interleave(primaries, r.Rounds, turn)
}

func (s *standby) start(spec server.Spec, w rig.Workload, space template.Space) error {
	args := []string{"--repl-diskless-sync-delay", "0"}
	for _, t := range []*trio{&s.lone, &s.pair, &s.pair} {
		if len(t.servers) > 0 {
			primary := t.servers[0].Addr
			args = append(args, "--replicaof", primary.Addr().String(), strconv.Itoa(int(primary.Port())))
		}
		started, err := spec.Start(args...)
		if err != nil {
			return err
		}
		t.servers = append(t.servers, started)
	}
	return errors.Join(s.pair.awaitLevel(), s.lone.prepare(w, space, false), s.pair.prepare(w, space, false), s.pair.awaitLevel())
}

func (s *standby) turn(duration time.Duration, want rig.Expectation) (standbySample, error) {
	lone, err := s.lone.turn(load.Plan{Duration: duration}, want)
	if err != nil {
		return standbySample{}, err
	}
	replica := s.pair.servers[1]
	before, err := replica.CPU()
	if err != nil {
		return standbySample{}, err
	}
	both, err := s.pair.turn(load.Plan{Duration: duration}, want)
	if err != nil {
		return standbySample{}, err
	}
	after, err := replica.CPU()
	return standbySample{lone, rig.Sample{Result: both.Result, ServerCPU: both.ServerCPU - (after - before)}, rig.Sample{Result: both.Result, ServerCPU: after - before}}, err
}
