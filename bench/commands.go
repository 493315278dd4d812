package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/catalog"
	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	// There are hundreds of rows, so a turn is this many times shorter than -duration.
	commandTurnDivisor = 8
	maxTurnBytes       = 64 << 20
	// Above these times for a command, fewer are in flight, or else a turn would take seconds.
	slowCommand, verySlowCommand = 20 * time.Microsecond, time.Millisecond
	// checkedKeys is how many collections have their length checked after a workload.
	checkedKeys = 100
)

func commandsGroup() group {
	table := &report.Table{Title: "commands: commands per server CPU second", Format: report.Count, Goal: report.Higher, Sorted: true}
	workloads, err := catalog.Workloads()
	if err != nil {
		return group{jobs: []job{{"commands", func(*bench) error { return err }}}}
	}
	g := group{tables: []*report.Table{table}}
	var loaded *catalog.Dataset
	for _, w := range workloads {
		name := w.Family + "/" + strings.ReplaceAll(w.Command, "|", "-") + "/" + w.Size
		g.jobs = append(g.jobs, job{"commands/" + name, func(b *bench) error {
			if loaded != w.Data || len(b.servers) == 0 {
				if err := b.loadCatalogData(w.Data); err != nil {
					return err
				}
			}
			if loaded = w.Data; w.Spoils {
				loaded = nil
			}
			cells, err := b.measureCommand(w)
			if err == nil {
				table.Add(name+companions(w), cells)
			}
			return err
		}})
	}
	return g
}

// companions names the other commands of a workload, whose time is part of its figure.
func companions(w catalog.Workload) string {
	own, _, _ := strings.Cut(w.Command, "|")
	var names []string
	for line := range strings.SplitSeq(strings.ToLower(w.Request), ";") {
		if name := strings.Fields(line)[0]; name != own && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return " (with " + strings.Join(names, ", ") + ")"
}

func (b *bench) catalogSpace(d *catalog.Dataset) template.Space {
	return b.space(dataset{keys: d.Keys, elements: d.Elements})
}

func (b *bench) loadCatalogData(d *catalog.Dataset) error {
	if err := b.startServers(d.ServerArgs...); err != nil {
		return err
	}
	space := b.catalogSpace(d)
	if err := b.sweepAll(d.Fill, space, noNulls); err != nil || d.Finish == "" {
		return err
	}
	return b.sweepAll(d.Finish, template.Space{Keys: space.Keys}, noNulls)
}

// A race gives every server the same requests, which never repeat, so all go through the same states.
type race struct {
	servers    []*server.Server
	generators map[*server.Server]*load.Generator
	source     *template.Source
	commands   int // in a request
	blanks     int // that a request's replies may hold

	// These describe the last lap: the time of a request on the slowest server, and its size.
	slowest      time.Duration
	requestBytes int
}

func (b *bench) measureCommand(w catalog.Workload) ([]report.Cell, error) {
	if b.onlySorrel {
		progress("  %s", w.Request)
	}
	r, err := b.newRace(w)
	if err != nil {
		return nil, err
	}
	defer r.close()
	samples, err := r.run(b.rounds, b.duration/commandTurnDivisor)
	if err != nil {
		return nil, err
	}
	cells := b.row(func(i int) report.Cell {
		if at := slices.Index(r.servers, b.servers[i]); at >= 0 {
			return report.Cell{Value: report.Median(samples[at], sample.perCPUSecond)}
		}
		return report.Cell{Value: math.NaN()}
	})
	return cells, all(r.servers, func(s *server.Server) error { return checkLengths(s, w.Data.Length, b.catalogSpace(w.Data)) })
}

func (b *bench) newRace(w catalog.Workload) (*race, error) {
	if strings.Contains(w.Request, catalog.DumpedValue) {
		// Sorrel writes the oldest version of the format, which all can read.
		key, err := b.servers[0].Do("RANDOMKEY")
		if err != nil {
			return nil, err
		}
		dumped, err := b.servers[0].Do("DUMP", key)
		if err != nil {
			return nil, err
		}
		w.Request = strings.ReplaceAll(w.Request, catalog.DumpedValue, fmt.Sprintf("{hex:%x}", dumped))
	}
	request, err := template.Parse(w.Request)
	if err != nil {
		return nil, err
	}
	r := &race{
		generators: map[*server.Server]*load.Generator{},
		source:     request.Source(b.catalogSpace(w.Data)), commands: request.Commands(), blanks: w.Blanks,
	}
	return r, all(b.servers, func(s *server.Server) error {
		if err := s.Send(resp.AppendCommand(nil, "COMMAND", "DOCS", w.Command)); err != nil {
			return err
		}
		counts, err := s.Await(1)
		if counts.Nulls == 0 {
			r.servers = append(r.servers, s)
		}
		return err
	})
}

// run finds how many requests take the slowest server a turn, which also warms up, and then runs the rounds.
func (r *race) run(rounds int, turn time.Duration) ([][]sample, error) {
	conns, requests := 1, 1
	for _, step := range []struct {
		below time.Duration
		next  clients
	}{{math.MaxInt64, clients{conns: 1, pipeline: 1}}, {verySlowCommand, clients{conns: 4, pipeline: 8}}, {slowCommand, pipelined}} {
		if r.slowest/time.Duration(r.commands) >= step.below {
			break
		}
		conns, requests = step.next.conns, (step.next.pipeline-1)/r.commands+1
		if err := r.connect(conns); err != nil {
			return nil, err
		}
		if _, err := r.lap(0, max(conns*3-2, 1), requests); err != nil {
			return nil, err
		}
	}
	samples := make([][]sample, len(r.servers))
	for round := range rounds {
		batches := min(int(turn/r.slowest), maxTurnBytes/r.requestBytes) / requests
		lap, err := r.lap(round, max(batches, conns), requests)
		if err != nil {
			return nil, err
		}
		for i := range lap {
			samples[i] = append(samples[i], lap[i])
		}
	}
	return samples, nil
}

func (r *race) connect(conns int) error {
	r.close()
	return all(r.servers, func(s *server.Server) error {
		g, err := load.Connect(s.Addr, conns, nil)
		if err == nil {
			r.generators[s] = g
			err = g.Greet(resp.AppendCommand(nil, "PING"))
		}
		return err
	})
}

// lap gives each server one turn, starting with another in each round.
func (r *race) lap(round, batches, requests int) ([]sample, error) {
	stream := r.source.Next(batches, requests)
	r.slowest, r.requestBytes = 1, len(stream[0].Bytes)/requests
	requests *= batches
	lap := make([]sample, len(r.servers))
	for turn := range r.servers {
		i := (round + turn) % len(r.servers)
		s := r.servers[i]
		r.generators[s].Load(stream)
		got, err := timeTurn(s, r.generators[s], load.Plan{Duration: math.MaxInt64, Batches: batches})
		if blanks := got.Nulls + got.Zeros; err == nil && blanks > r.blanks*requests+got.Replies/50 {
			err = fmt.Errorf("%d nulls and %d integers below 1 in the replies to %d requests", got.Nulls, got.Zeros, requests)
		}
		if err != nil {
			return nil, s.Explain(err)
		}
		lap[i], r.slowest = got, max(r.slowest, got.serverCPU/time.Duration(requests))
	}
	return lap, nil
}

func (r *race) close() {
	for _, g := range r.generators {
		g.Close()
	}
	clear(r.generators)
}

// checkLengths catches a workload that grows or shrinks its collections.
func checkLengths(s *server.Server, command string, space template.Space) error {
	if command == "" {
		return nil
	}
	count, err := template.Parse(command + " key:{key}")
	if err != nil {
		return err
	}
	batch := count.Once(template.Space{Keys: min(space.Keys, checkedKeys)}, checkedKeys)[0]
	if err := s.Send(batch.Bytes); err != nil {
		return err
	}
	for range batch.Commands {
		if length, err := s.Receive(); err != nil || length != fmt.Sprint(space.Elements) {
			return cmp.Or(err, fmt.Errorf("a collection went from %d elements to %s", space.Elements, length))
		}
	}
	return nil
}
