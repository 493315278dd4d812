package main

import (
	"math"
	"runtime/debug"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// A trial is a workload that is rendered and connected to the running servers.
type trial struct {
	servers    []*server.Server
	generators map[*server.Server]*load.Generator
	want       expectation
	// freshBatches is the length of the stream if it inserts into an empty server.
	freshBatches int
}

// A sample is one server's turn.
type sample struct {
	load.Result
	serverCPU time.Duration
}

func (s sample) perSecond() float64    { return float64(s.Replies) / s.Elapsed.Seconds() }
func (s sample) perCPUSecond() float64 { return float64(s.Replies) / s.serverCPU.Seconds() }
func (s sample) loadShare() float64    { return s.Busy.Seconds() / s.Elapsed.Seconds() }
func (s sample) serverShare() float64  { return s.serverCPU.Seconds() / s.Elapsed.Seconds() }

func (b *bench) newTrial(w workload) (*trial, error) {
	request, err := template.Parse(w.request)
	if err != nil {
		return nil, err
	}
	t := &trial{servers: b.servers, generators: map[*server.Server]*load.Generator{}, want: w.want}
	var stream []template.Batch
	if w.data.fill == "" {
		stream = request.Once(b.space(w.data), w.clients.pipeline)
		t.freshBatches = len(stream)
	} else {
		stream = request.Random(b.space(w.data), w.clients.pipeline)
	}
	debug.FreeOSMemory() // now, and not during somebody's turn

	err = all(t.servers, func(s *server.Server) error {
		g, err := b.connect(s, w.clients, stream)
		if err != nil {
			return err
		}
		t.generators[s] = g
		return g.Subscribe(s.Addr, w.clients.subscribers, publishChannel, publishPayloadBytes)
	})
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *trial) close() {
	for _, g := range t.generators {
		g.Close()
	}
}

// run gives the servers a short round to warm up, then the rounds that count.
func (t *trial) run(rounds int, plan load.Plan) ([][]sample, error) {
	warmUp := plan
	warmUp.Duration /= 2
	if _, err := each(t.servers, func(s *server.Server) (sample, error) { return t.turn(s, warmUp) }); err != nil {
		return nil, err
	}
	return interleave(t.servers, rounds, func(s *server.Server) (sample, error) { return t.turn(s, plan) })
}

func (t *trial) turn(s *server.Server, plan load.Plan) (sample, error) {
	if t.freshBatches > 0 {
		if _, err := s.Do("FLUSHALL", "SYNC"); err != nil {
			return sample{}, err
		}
		// The cost of an insert depends on the table's size, so all insert as many.
		plan.Batches = t.freshBatches
		if plan.Rate == 0 {
			plan.Duration = math.MaxInt64
		}
	}
	got, err := timeTurn(s, t.generators[s], plan)
	if err != nil {
		return sample{}, err
	}
	return got, t.want.check(got.Counts)
}

func timeTurn(s *server.Server, g *load.Generator, plan load.Plan) (sample, error) {
	before, err := s.CPU()
	if err != nil {
		return sample{}, err
	}
	result, err := g.Run(plan)
	if err != nil {
		return sample{}, err
	}
	after, err := s.CPU()
	return sample{result, after - before}, err
}
