package pauses

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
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

func growthGroup() rig.Group {
	g := rig.Group{Name: "growth"}
	table := g.Table("slowest reply on the way to 10M keys, median of the rounds (worst round)", report.Time, report.Unranked)
	g.Add("10m-keys", func(r *rig.Rig) error {
		probe, filler := make([][]stall, len(r.Specs)), make([][]stall, len(r.Specs))
		for round := range r.Rounds {
			// The peers take longer, and have no limit to meet, so they get one round.
			if err := r.Hold(rig.Setup{OnlySorrel: round > 0}); err != nil {
				return err
			}
			r.Spoil()
			found, err := rig.Each(r.Servers, func(s *server.Server) (stalls, error) { return fillAndProbe(r, s) })
			if err != nil {
				return err
			}
			for i, worst := range found {
				probe[i], filler[i] = append(probe[i], worst.probe), append(filler[i], worst.filler)
			}
		}
		table.Add("probing connection", r.Row(func(i int) report.Cell { return stallCell(probe[i]) }))
		table.Add("filling connection", r.Row(func(i int) report.Cell { return stallCell(filler[i]) }))
		return nil
	})
	return g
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
func fillAndProbe(r *rig.Rig, s *server.Server) (worst stalls, err error) {
	defer s.Stop() // or its unfinished rehash would share the next server's core

	fill, err := template.Parse(rig.Texts.Fill)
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
	for batch := range fill.Sweep(r.Space(rig.Dataset{Keys: stallKeys}), stallPipeline) {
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
	held, err := rig.KeyCount(s)
	if err == nil && held != keys {
		err = fmt.Errorf("%d keys after %d inserts", held, keys)
	}
	return worst, err
}
