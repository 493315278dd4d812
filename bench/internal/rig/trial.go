package rig

import (
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// LatencyLoad is the fixed arrival rate at which latency is measured, as a share of the slowest server's throughput.
const LatencyLoad = 0.5

// A Workload is a request to repeat against a dataset that it neither grows nor shrinks. With a dataset that has no
// Fill, it instead runs once for each key, and every turn starts from an empty server.
type Workload struct {
	Data    Dataset
	Request string // see package template
	Clients Clients
	Want    Expectation
}

// Overwriting returns the workload that fills a dataset again and again.
func Overwriting(d Dataset, c Clients) Workload { return Workload{d, d.Fill, c, NoNulls} }

// A Trial is a workload that is rendered and connected to servers.
type Trial struct {
	servers    []*server.Server
	generators map[*server.Server]*load.Generator
	want       Expectation
	// freshBatches is the length of the stream if it inserts into an empty server.
	freshBatches int
}

// A Sample is one server's turn.
type Sample struct {
	load.Result
	ServerCPU time.Duration
}

// PerSecond returns the commands answered in a second of the clock.
func (s Sample) PerSecond() float64 { return float64(s.Replies) / s.Elapsed.Seconds() }

// PerCPUSecond returns the commands answered in a second of the server's CPU time.
func (s Sample) PerCPUSecond() float64 { return float64(s.Replies) / s.ServerCPU.Seconds() }

// LoadShare returns the part of the turn in which the load generator was busy.
func (s Sample) LoadShare() float64 { return s.Busy.Seconds() / s.Elapsed.Seconds() }

// ServerShare returns the part of the turn in which the server was busy.
func (s Sample) ServerShare() float64 { return s.ServerCPU.Seconds() / s.Elapsed.Seconds() }

// NewTrial connects to the running servers, and to any others that are given. The trial must be closed.
func (r *Rig) NewTrial(w Workload, others ...*server.Server) (*Trial, error) {
	request, err := template.Parse(w.Request)
	if err != nil {
		return nil, err
	}
	t := &Trial{servers: slices.Concat(r.Servers, others), generators: map[*server.Server]*load.Generator{}, want: w.Want}
	var stream []template.Batch
	if w.Data.Fill == "" {
		stream = request.Once(r.Space(w.Data), w.Clients.Pipeline)
		t.freshBatches = len(stream)
	} else {
		stream = request.Random(r.Space(w.Data), w.Clients.Pipeline)
	}
	debug.FreeOSMemory() // now, and not during somebody's turn

	err = All(t.servers, func(s *server.Server) error {
		g, err := w.Clients.connect(s, stream)
		if err == nil {
			t.generators[s] = g
		}
		return err
	})
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close closes the connections.
func (t *Trial) Close() {
	for _, g := range t.generators {
		g.Close()
	}
}

// Run gives the servers a short round to warm up, then the rounds that count.
func (t *Trial) Run(rounds int, plan load.Plan) ([][]Sample, error) {
	warmUp := plan
	warmUp.Duration /= 3
	if _, err := Each(t.servers, func(s *server.Server) (Sample, error) { return t.Turn(s, warmUp) }); err != nil {
		return nil, err
	}
	return Interleave(t.servers, rounds, func(s *server.Server) (Sample, error) { return t.Turn(s, plan) })
}

// Turn loads one server.
func (t *Trial) Turn(s *server.Server, plan load.Plan) (Sample, error) {
	if t.freshBatches > 0 {
		if _, err := s.Do("FLUSHALL", "SYNC"); err != nil {
			return Sample{}, err
		}
		// The cost of an insert depends on the table's size, so all insert as many.
		plan.Batches = t.freshBatches
		if plan.Rate == 0 {
			plan.Duration = math.MaxInt64
		}
	}
	got, err := TimeTurn(s, t.generators[s], plan)
	if err != nil {
		return Sample{}, err
	}
	return got, t.want.Check(got.Counts)
}

// TimeTurn carries out a plan, and reads the server's CPU clock around it.
func TimeTurn(s *server.Server, g *load.Generator, plan load.Plan) (Sample, error) {
	before, err := s.CPU()
	if err != nil {
		return Sample{}, err
	}
	result, err := g.Run(plan)
	if err != nil {
		return Sample{}, err
	}
	after, err := s.CPU()
	return Sample{result, after - before}, err
}

// FlatOut runs a workload as fast as it goes, and returns each server's samples.
func (r *Rig) FlatOut(w Workload, others ...*server.Server) ([][]Sample, error) {
	t, err := r.NewTrial(w, others...)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return t.Run(r.Rounds, load.Plan{Duration: r.Duration})
}

// PacedRate returns the arrival rate at which to measure latency, after rounds flat out.
func PacedRate(flatOut [][]Sample) float64 {
	rate := math.Inf(1)
	for _, samples := range flatOut {
		rate = min(rate, LatencyLoad*report.Median(samples, Sample.PerSecond))
	}
	return rate
}

// RateRow gives each server's median of a rate, and of a share of the time in parentheses.
func RateRow(samples [][]Sample, rate, share func(Sample) float64) (cells []report.Cell) {
	for _, own := range samples {
		cells = append(cells, report.Cell{Value: report.Median(own, rate), Note: fmt.Sprintf("%.0f%%", 100*report.Median(own, share))})
	}
	return cells
}
