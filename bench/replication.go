package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// A standby is a primary with a replica, and a lone server to compare them with. All three share the servers' core.
type standby struct {
	lone, pair trio
}

// A standbySample is one turn of each, with the CPU time of each server.
type standbySample struct{ lone, primary, replica sample }

func replicationGroup() group {
	table := func(title string, format func(float64) string, goal report.Goal) *report.Table {
		return &report.Table{Title: "replication: " + title, Format: format, Goal: goal}
	}
	g := group{tables: []*report.Table{
		table("commands per CPU second of a primary with one replica", report.Count, report.Higher),
		table("commands per CPU second of its replica", report.Count, report.Higher),
		table("what the replica costs the primary, in commands per CPU second", report.Percent, report.Lower),
	}}
	figures := []func(standbySample) float64{
		func(s standbySample) float64 { return s.primary.perCPUSecond() },
		func(s standbySample) float64 { return s.replica.perCPUSecond() },
		func(s standbySample) float64 { return 1 - s.primary.perCPUSecond()/s.lone.perCPUSecond() },
	}
	for _, w := range []workload{
		{"set", texts, texts.fill, pipelined, noNulls},
		{"set-unpipelined", texts, texts.fill, unpipelined, noNulls},
		{"set-1kb", values1KB, values1KB.fill, pipelined, noNulls},
		{"hset", small(hashFill), hashFill, pipelined, noNulls},
		transactionWorkloads[0],
	} {
		g.jobs = append(g.jobs, job{"replication/" + w.name, func(b *bench) error {
			samples, err := b.measureStandbys(w)
			for i := 0; i < len(figures) && err == nil; i++ {
				g.tables[i].Add(w.name, b.row(func(column int) report.Cell {
					return report.Cell{Value: report.Median(samples[column], figures[i])}
				}))
			}
			return err
		}})
	}
	return g
}

func (b *bench) measureStandbys(w workload) ([][]standbySample, error) {
	b.stopServers()
	var primaries []*server.Server
	standbys := map[*server.Server]*standby{}
	for _, spec := range b.specs {
		s := new(standby)
		defer s.lone.stop()
		defer s.pair.stop()
		if err := s.start(spec, w, b.space(w.data)); err != nil {
			return nil, fmt.Errorf("%s: %w", spec.Name, err)
		}
		if b.onlySorrel {
			progress("  the primary is process %d, and its replica %d", s.pair.servers[0].PID(), s.pair.servers[1].PID())
		}
		primaries, standbys[s.pair.servers[0]] = append(primaries, s.pair.servers[0]), s
	}
	turn := func(s *server.Server) (standbySample, error) { return standbys[s].turn(b.duration, w.want) }
	if _, err := each(primaries, turn); err != nil { // to warm up
		return nil, err
	}
	return interleave(primaries, b.rounds, turn)
}

func (s *standby) start(spec server.Spec, w workload, space template.Space) error {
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

func (s *standby) turn(duration time.Duration, want expectation) (standbySample, error) {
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
	return standbySample{lone, sample{both.Result, both.serverCPU - (after - before)}, sample{both.Result, after - before}}, err
}
