package replicas

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	trioSize     = 3
	trioPatience = 30 * time.Second
)

// A trio is three servers, all on the servers' core, that acknowledge a write once two have it on the disk. Sorrel's are
// a group. A peer's are a primary and two replicas, and its clients end each pipeline of writes with WAITAOF.
type trio struct {
	servers   []*server.Server // the leader first
	generator *load.Generator
	// useful is the share of the replies that are not WAITAOF's.
	useful float64
}

func majorityGroup() rig.Group {
	g := rig.Group{Name: "group"}
	perSecond := g.Table("commands a second (load generator busy)", report.Count, report.Higher)
	perCPUSecond := g.Table("commands per CPU second of all three servers (servers busy)", report.Count, report.Higher)
	data := rig.Texts
	for _, w := range []row{
		{"set", rig.Overwriting(data, rig.Pipelined)},
		{"set-unpipelined", rig.Overwriting(data, rig.Unpipelined)},
		{"get", rig.Workload{Data: data, Request: "GET key:{key}", Clients: rig.Pipelined}},
	} {
		g.Add(w.name, func(r *rig.Rig) error {
			samples, err := measureTrios(r, w.Workload)
			if err == nil {
				perSecond.Add(w.name, rig.RateRow(samples, rig.Sample.PerSecond, rig.Sample.LoadShare))
				perCPUSecond.Add(w.name, rig.RateRow(samples, rig.Sample.PerCPUSecond, rig.Sample.ServerShare))
			}
			return err
		})
	}
	return g
}

func measureTrios(r *rig.Rig, w rig.Workload) ([][]rig.Sample, error) {
	r.Stop()
	var leaders []*server.Server
	trios := map[*server.Server]*trio{}
	for i, spec := range r.Specs {
		t, ours := new(trio), !r.IsPeer(i)
		defer t.stop()
		if err := t.start(spec, ours); err != nil {
			return nil, fmt.Errorf("%s: %w", spec.Name, err)
		}
		if err := t.prepare(w, r.Space(w.Data), !ours); err != nil {
			return nil, t.servers[0].Explain(err)
		}
		leaders, trios[t.servers[0]] = append(leaders, t.servers[0]), t
	}
	turn := func(s *server.Server) (rig.Sample, error) {
		return trios[s].turn(load.Plan{Duration: r.Duration}, w.Want)
	}
	if _, err := rig.Each(leaders, turn); err != nil { // to warm up
		return nil, err
	}
	return rig.Interleave(leaders, r.Rounds, turn)
}

func (t *trio) start(spec server.Spec, ours bool) error {
	var nodes []string
	for range trioSize {
		addr, err := server.FreeAddr()
		if err != nil {
			return err
		}
		nodes = append(nodes, addr.String())
	}
	for i, node := range nodes {
		// As in the durable workloads, only Sorrel compacts its log.
		args := []string{"--auto-aof-rewrite-percentage", "0", "--repl-diskless-sync-delay", "0"}
		if _, port, _ := strings.Cut(node, ":"); ours {
			args = []string{"--group", strings.Join(nodes, ","), "--group-port", port}
		} else if i > 0 {
			primary := t.servers[0].Addr
			args = append(args, "--replicaof", primary.Addr().String(), strconv.Itoa(int(primary.Port())))
		}
		s, err := spec.Start(slices.Concat(rig.Journalled("always"), args)...)
		if err != nil {
			return err
		}
		t.servers = append(t.servers, s)
	}
	return t.awaitLevel()
}

// awaitLevel waits until the followers have all their leader's data, and puts it first.
func (t *trio) awaitLevel() error {
	for deadline := time.Now().Add(trioPatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		infos, err := rig.Each(t.servers, func(s *server.Server) (map[string]string, error) { return s.Info("replication") })
		if err != nil {
			return err
		}
		i := slices.IndexFunc(infos, func(info map[string]string) bool {
			return len(infos) == 1 || strings.Contains(info["slave"+strconv.Itoa(len(infos)-2)], "online")
		})
		if i >= 0 && !slices.ContainsFunc(infos, func(info map[string]string) bool { return info["master_repl_offset"] != infos[i]["master_repl_offset"] }) {
			t.servers[0], t.servers[i] = t.servers[i], t.servers[0]
			return nil
		}
	}
	return errors.New("there is no leader whose followers have caught up")
}

func (t *trio) prepare(w rig.Workload, space template.Space, waitAOF bool) error {
	request, err := template.Parse(w.Request)
	if err != nil {
		return err
	}
	if err := rig.Sweep(w.Data.Fill, space, rig.NoNulls, t.servers[0]); err != nil {
		return err
	}
	stream := request.Random(space, w.Clients.Pipeline)
	if t.useful = 1; waitAOF && w.Request == w.Data.Fill {
		t.useful = float64(w.Clients.Pipeline) / float64(w.Clients.Pipeline+1)
		for i, batch := range stream {
			stream[i] = template.Batch{Bytes: resp.AppendCommand(slices.Clip(batch.Bytes), "WAITAOF", "1", "1", "0"), Commands: batch.Commands + 1}
		}
	}
	t.generator, err = load.Connect(load.TCP(t.servers[0].Addr), w.Clients.Conns, stream)
	return err
}

// turn counts the time that the followers take to finish, so that none is left for another trio's turn.
func (t *trio) turn(plan load.Plan, want rig.Expectation) (rig.Sample, error) {
	before, err := t.cpu()
	if err != nil {
		return rig.Sample{}, err
	}
	result, err := t.generator.Run(plan)
	if err != nil {
		return rig.Sample{}, err
	}
	if err := errors.Join(want.Check(result.Counts), t.awaitLevel()); err != nil {
		return rig.Sample{}, err
	}
	after, err := t.cpu()
	result.Replies = int(float64(result.Replies) * t.useful)
	return rig.Sample{Result: result, ServerCPU: after - before}, err
}

func (t *trio) cpu() (total time.Duration, _ error) {
	times, err := rig.Each(t.servers, (*server.Server).CPU)
	for _, used := range times {
		total += used
	}
	return total, err
}

func (t *trio) stop() {
	if t.generator != nil {
		t.generator.Close()
	}
	for _, s := range slices.Backward(t.servers) {
		s.Stop()
	}
}
