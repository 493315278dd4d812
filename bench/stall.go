package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	stallKeys     = 10_000_000
	stallPipeline = 100 // short enough that a batch is no stall in itself
)

// A stall is the longest wait during a fill, and the number of keys just then.
type stall struct {
	wait time.Duration
	keys int
}

func (s *stall) observe(wait time.Duration, keys int) {
	if wait > s.wait {
		*s = stall{wait, keys}
	}
}

type stalls struct{ probe, filler stall }

func stallGroup() group {
	table := &report.Table{
		Title:  "growth/stall: slowest reply on the way to 10M keys, median of the rounds (worst round)",
		Format: report.Time,
	}
	return group{tables: []*report.Table{table}, jobs: []job{{"growth/stall", func(b *bench) error {
		probe, filler := make([][]stall, len(b.specs)), make([][]stall, len(b.specs))
		for range b.rounds {
			if err := b.startServers(); err != nil {
				return err
			}
			round, err := each(b.servers, b.fillAndProbe)
			if err != nil {
				return err
			}
			for i, worst := range round {
				probe[i], filler[i] = append(probe[i], worst.probe), append(filler[i], worst.filler)
			}
		}
		table.Add("probing connection", b.row(func(i int) report.Cell { return stallCell(probe[i]) }))
		table.Add("filling connection", b.row(func(i int) report.Cell { return stallCell(filler[i]) }))
		return nil
	}}}}
}

func stallCell(rounds []stall) report.Cell {
	worst := slices.MaxFunc(rounds, func(a, b stall) int { return cmp.Compare(a.wait, b.wait) })
	return report.Cell{
		Value: report.Median(rounds, func(s stall) float64 { return float64(s.wait) }),
		Note:  fmt.Sprintf("%s at %s keys", report.Time(float64(worst.wait)), report.Count(float64(worst.keys))),
	}
}

// fillAndProbe follows each batch of inserts with a read on another connection.
// One goroutine drives both, so the probe never waits for the filler's share of
// the load's core. A stall that the probe slips ahead of shows in the filler.
func (b *bench) fillAndProbe(s *server.Server) (worst stalls, err error) {
	defer s.Stop() // or its unfinished rehash would share the next server's core

	fill, err := template.Parse(texts.fill)
	if err != nil {
		return worst, err
	}
	probe, err := resp.Dial(s.Addr)
	if err != nil {
		return worst, err
	}
	defer probe.Close()

	read := resp.AppendCommand(nil, "GET", "probe")
	keys := 0
	for batch := range fill.Sweep(b.space(dataset{keys: stallKeys}), stallPipeline) {
		began := time.Now()
		if err := cmp.Or(s.Send(batch.Bytes), probe.Send(read)); err != nil {
			return worst, err
		}
		if _, err := probe.Await(1); err != nil {
			return worst, err
		}
		worst.probe.observe(time.Since(began), keys)
		if _, err := s.Await(batch.Commands); err != nil {
			return worst, err
		}
		worst.filler.observe(time.Since(began), keys)
		keys += batch.Commands
	}
	held, err := keyCount(s)
	if err == nil && held != keys {
		err = fmt.Errorf("%d keys after %d inserts", held, keys)
	}
	return worst, err
}
