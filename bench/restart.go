package main

import (
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// restartGroup times each server's start from a snapshot that it has written itself.
func restartGroup() group {
	elapsed := &report.Table{Title: "restart: time until the data is loaded", Format: report.Time, Goal: report.Lower}
	busy := &report.Table{Title: "restart: CPU time", Format: report.Time, Goal: report.Lower}
	g := group{tables: []*report.Table{elapsed, busy}}
	for _, c := range []struct {
		name, label string
		data        dataset
	}{
		{"strings", "10M strings", dataset{fill: texts.fill, keys: 10_000_000}},
		{"hashes", "1M hashes of 6 fields", dataset{hashFill, 1_000_000, 6}},
		{"large-hashes", "20 hashes of 100,000 fields", dataset{hashFill, 20, 100_000}},
	} {
		g.jobs = append(g.jobs, job{"restart/" + c.name, func(b *bench) error {
			if err := b.preload(c.data); err != nil {
				return err
			}
			var wall, cpu []report.Cell
			for i, old := range b.servers {
				took, err := b.restart(i)
				if err != nil {
					return old.Explain(err)
				}
				used, err := b.servers[i].CPU()
				if err != nil {
					return err
				}
				wall, cpu = append(wall, report.Cell{Value: float64(took)}), append(cpu, report.Cell{Value: float64(used)})
			}
			elapsed.Add(c.label, wall)
			busy.Add(c.label, cpu)
			return nil
		}})
	}
	return g
}

// restart replaces a server with one that loads its snapshot, and returns how long that took to start.
func (b *bench) restart(i int) (time.Duration, error) {
	old := b.servers[i]
	keys, err := keyCount(old)
	if err == nil {
		_, err = old.Do("SAVE")
	}
	if err != nil {
		return 0, err
	}
	old.Stop()
	began := time.Now()
	s, err := b.specs[i].Start("--dir", old.Dir())
	if err != nil {
		return 0, err
	}
	b.servers[i] = s
	err = awaitKeys(s, keys)
	return time.Since(began), err
}

func awaitKeys(s *server.Server, want int) error {
	for ; ; time.Sleep(5 * time.Millisecond) {
		info, err := s.Info("persistence")
		if err != nil {
			return err
		}
		if info["loading"] == "0" {
			break
		}
	}
	keys, err := keyCount(s)
	if err == nil && keys != want {
		err = fmt.Errorf("it loaded %d keys of %d", keys, want)
	}
	return err
}
