package speed

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/catalog"
	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	maxTurnBytes = 64 << 20
	// Above these times for a command, fewer are in flight, or else a turn would take seconds.
	slowCommand, verySlowCommand = 20 * time.Microsecond, time.Millisecond
	// checkedKeys is how many collections have their length checked after a workload.
	checkedKeys = 100
)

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

func newRace(servers []*server.Server, w catalog.Workload, space template.Space) (*race, error) {
	if strings.Contains(w.Request, catalog.DumpedValue) {
		// Sorrel writes the oldest version of the format, which all can read.
		key, err := servers[0].Do("RANDOMKEY")
		if err != nil {
			return nil, err
		}
		dumped, err := servers[0].Do("DUMP", key)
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
		source:     request.Source(space), commands: request.Commands(), blanks: w.Blanks,
	}
	return r, rig.All(servers, func(s *server.Server) error {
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

const calibrationLaps, calibrationPatience = 3, 10 * time.Millisecond

// run finds how many requests take the slowest server a turn, which also warms up, and then runs the rounds.
func (r *race) run(rounds int, turn time.Duration) ([][]rig.Sample, error) {
	conns, requests := 1, 1
	for _, step := range []struct {
		below time.Duration
		next  rig.Clients
	}{{math.MaxInt64, rig.Clients{Conns: 1, Pipeline: 1}}, {verySlowCommand, rig.Clients{Conns: 4, Pipeline: 8}}, {slowCommand, rig.Pipelined}} {
		if r.slowest/time.Duration(r.commands) >= step.below {
			break
		}
		conns, requests = step.next.Conns, (step.next.Pipeline-1)/r.commands+1
		if err := r.connect(conns); err != nil {
			return nil, err
		}
		// The quickest lap counts, since one hiccup must not pass for a slow command.
		quickest := time.Duration(math.MaxInt64)
		for lap := 0; lap < calibrationLaps && (lap == 0 || quickest < calibrationPatience); lap++ {
			if _, err := r.lap(0, max(conns*3-2, 1), requests); err != nil {
				return nil, err
			}
			quickest = min(quickest, r.slowest)
		}
		r.slowest = quickest
	}
	samples := make([][]rig.Sample, len(r.servers))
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
	return rig.All(r.servers, func(s *server.Server) error {
		g, err := load.Connect(load.TCP(s.Addr), conns, nil)
		if err == nil {
			r.generators[s] = g
			err = g.Greet(resp.AppendCommand(nil, "PING"))
		}
		return err
	})
}

// lap gives each server one turn, starting with another in each round.
func (r *race) lap(round, batches, requests int) ([]rig.Sample, error) {
	stream := r.source.Next(batches, requests)
	r.slowest, r.requestBytes = 1, len(stream[0].Bytes)/requests
	requests *= batches
	lap := make([]rig.Sample, len(r.servers))
	for turn := range r.servers {
		i := (round + turn) % len(r.servers)
		s := r.servers[i]
		r.generators[s].Load(stream)
		got, err := rig.TimeTurn(s, r.generators[s], load.Plan{Duration: math.MaxInt64, Batches: batches})
		if err := cmp.Or(err, r.check(got.Counts, requests)); err != nil {
			return nil, s.Explain(err)
		}
		lap[i], r.slowest = got, max(r.slowest, got.ServerCPU/time.Duration(requests))
	}
	return lap, nil
}

// check allows a few misses, since requests on different connections may overtake each other.
func (r *race) check(c resp.Counts, requests int) error {
	if c.Nulls+c.Zeros > r.blanks*requests+c.Replies/50 {
		return fmt.Errorf("%d nulls and %d integers below 1 in the replies to %d requests", c.Nulls, c.Zeros, requests)
	}
	return nil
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
