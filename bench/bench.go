package main

import (
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// A bench holds the servers under comparison, in the order of the columns.
type bench struct {
	options
	columns report.Columns
	specs   []server.Spec
	servers []*server.Server
}

// startServers replaces the running servers with empty ones.
func (b *bench) startServers(extraArgs ...string) error {
	b.stopServers()
	for _, spec := range b.specs {
		s, err := spec.Start(extraArgs...)
		if err != nil {
			return err
		}
		b.servers = append(b.servers, s)
		if b.onlySorrel {
			progress("  %s is process %d at %s", s.Name, s.PID(), s.Addr)
		}
	}
	return nil
}

func (b *bench) stopServers() {
	for _, s := range b.servers {
		s.Stop()
	}
	b.servers = nil
}

// all applies do to one server after another.
func all(servers []*server.Server, do func(*server.Server) error) error {
	for _, s := range servers {
		if err := do(s); err != nil {
			return s.Explain(err)
		}
	}
	return nil
}

// each measures one server after another.
func each[T any](servers []*server.Server, measure func(*server.Server) (T, error)) ([]T, error) {
	var results []T
	err := all(servers, func(s *server.Server) error {
		result, err := measure(s)
		results = append(results, result)
		return err
	})
	return results, err
}

// interleave gives each server one turn a round, so that a drift in the
// machine's speed touches them alike, and returns each server's samples.
// The first turn rotates.
func interleave[T any](servers []*server.Server, rounds int, measure func(*server.Server) (T, error)) ([][]T, error) {
	samples := make([][]T, len(servers))
	for round := range rounds {
		for turn := range servers {
			i := (round + turn) % len(servers)
			sample, err := measure(servers[i])
			if err != nil {
				return nil, servers[i].Explain(err)
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

// row builds a table row, given the cell of the server at each index.
func (b *bench) row(cell func(i int) report.Cell) []report.Cell {
	cells := make([]report.Cell, len(b.specs))
	for i := range cells {
		cells[i] = cell(i)
	}
	return cells
}
