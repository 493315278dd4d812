package rig

import (
	"fmt"
	"slices"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// A Setup says how to start the servers, and what they are to hold.
type Setup struct {
	// Args are for all servers. In any of these, server.AnyPort stands for a free port.
	Args, SorrelArgs, PeerArgs []string
	// Prepare, if not nil, runs on each server before the data is loaded. Two closures of one function count as
	// the same, so something else must tell their setups apart.
	Prepare    func(*server.Server) error
	Data       []Dataset
	OnlySorrel bool
}

// Holding returns the setup of servers with their usual settings and some data.
func Holding(data ...Dataset) Setup { return Setup{Data: data} }

// Journalled returns the arguments that make a server log its writes.
func Journalled(policy string) []string {
	return []string{"--appendonly", "yes", "--appendfsync", policy}
}

// Hold brings up servers in a setup, unless those that are running are in it.
func (r *Rig) Hold(setup Setup) error {
	wanted := fmt.Sprintf("%#v", setup)
	if r.held == wanted {
		return nil
	}
	r.Stop()
	for i, spec := range r.Specs {
		own := setup.SorrelArgs
		if r.IsPeer(i) {
			if own = setup.PeerArgs; setup.OnlySorrel {
				break
			}
		}
		s, err := spec.Start(slices.Concat(setup.Args, own)...)
		if err != nil {
			return err
		}
		if r.Servers = append(r.Servers, s); r.OnlySorrel {
			Progress("  %s is process %d at %s", s.Name, s.PID(), s.Addr)
		}
	}
	if setup.Prepare != nil {
		if err := All(r.Servers, setup.Prepare); err != nil {
			return err
		}
	}
	for _, d := range setup.Data {
		if err := r.Load(d); err != nil {
			return err
		}
	}
	r.held = wanted
	return nil
}

// Start replaces the running servers with empty ones, which no later job will get.
func (r *Rig) Start(args ...string) error {
	r.Spoil()
	defer r.Spoil()
	return r.Hold(Setup{Args: args})
}

// Spoil says that the servers are no longer in their setup.
func (r *Rig) Spoil() { r.held = "" }

// Stop ends the running servers.
func (r *Rig) Stop() {
	for _, s := range r.Servers {
		s.Stop()
	}
	r.Servers, r.held = nil, ""
}

// Fork returns a rig with servers of its own, which last until the end of the group. A name gives the same one again.
func (r *Rig) Fork(name string) *Rig {
	if r.forks[name] == nil {
		r.forks[name] = &Rig{Options: r.Options, Columns: r.Columns, Specs: r.Specs}
	}
	return r.forks[name]
}

func (r *Rig) stopAll() {
	r.Stop()
	for _, fork := range r.forks {
		fork.Stop()
	}
	clear(r.forks)
}

// IsPeer reports whether the server at an index is Redis or Valkey.
func (r *Rig) IsPeer(i int) bool { return i >= len(r.Columns.Subjects) }

// Row builds a table row, given the cell of the server at each index.
func (r *Rig) Row(cell func(i int) report.Cell) []report.Cell {
	cells := make([]report.Cell, len(r.Specs))
	for i := range cells {
		cells[i] = cell(i)
	}
	return cells
}

// All applies do to one server after another.
func All(servers []*server.Server, do func(*server.Server) error) error {
	for _, s := range servers {
		if err := do(s); err != nil {
			return s.Explain(err)
		}
	}
	return nil
}

// Each measures one server after another.
func Each[T any](servers []*server.Server, measure func(*server.Server) (T, error)) ([]T, error) {
	var figures []T
	err := All(servers, func(s *server.Server) error {
		figure, err := measure(s)
		figures = append(figures, figure)
		return err
	})
	return figures, err
}

// Interleave gives each server one turn a round, so that a drift in the
// machine's speed touches them alike, and returns each server's samples.
// The first turn rotates.
func Interleave[T any](servers []*server.Server, rounds int, measure func(*server.Server) (T, error)) ([][]T, error) {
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
