package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

var evictingPolicies = []string{"allkeys-lru", "allkeys-lfu"}

func limitArgs(bytes int, policy string) []string {
	return []string{"--maxmemory", strconv.Itoa(bytes), "--maxmemory-policy", policy}
}

func evictionGroup() group {
	resident := &report.Table{Title: "eviction/resident: peak resident memory so far, of a 512 MB limit", Format: report.Percent}
	hits := &report.Table{Title: "eviction/hits: hit ratio (resident memory)", Format: report.Percent, Goal: report.Higher}
	speed := &report.Table{Title: "eviction/set: commands per server CPU second (server busy)", Format: report.Count, Goal: report.Higher}
	g := group{tables: []*report.Table{resident, hits, speed}}
	g.jobs = append(g.jobs, job{"eviction/resident", func(b *bench) error { return b.measureResident(resident) }})
	for _, policy := range evictingPolicies {
		for _, t := range traces {
			name := policy + "/" + t.name
			g.jobs = append(g.jobs, job{"eviction/hits/" + name, func(b *bench) error {
				if err := b.startServers(limitArgs(b.scaled(cacheBytes)/2, policy)...); err != nil {
					return err
				}
				cells, err := each(b.servers, func(s *server.Server) (report.Cell, error) { return b.measureHits(s, t) })
				if err == nil {
					hits.Add(name, cells)
				}
				return err
			}})
		}
		g.jobs = append(g.jobs, job{"eviction/set/" + policy, func(b *bench) error { return b.measureEvictingSet(policy, speed) }})
	}
	return g
}

// measureEvictingSet writes about eight times as many keys as fit.
func (b *bench) measureEvictingSet(policy string, table *report.Table) error {
	data := dataset{fill: "SET key:{key} {data:100}", keys: 2_000_000}
	if err := b.startServers(limitArgs(32<<20, policy)...); err != nil {
		return err
	}
	if err := b.sweepAll(data.fill, b.space(dataset{keys: data.keys / 4}), noNulls); err != nil {
		return err
	}
	t, err := b.newTrial(workload{data: data, request: data.fill, clients: pipelined, want: noNulls})
	if err != nil {
		return err
	}
	defer t.close()
	samples, err := t.run(b.rounds, load.Plan{Duration: b.duration})
	if err == nil {
		table.Add(policy, b.rateRow(samples, sample.perCPUSecond, sample.serverShare))
	}
	return err
}

// valueSizes are the phases of eviction/resident. Each writes as much as the limit, in new keys.
var valueSizes = []struct{ least, most int }{
	{100, 100}, {1000, 1000}, {20_000, 20_000}, {16, 64 << 10}, {300, 300}, {100_000, 1 << 20}, {20, 400}, {3000, 5000},
}

func (b *bench) measureResident(table *report.Table) error {
	limit := b.scaled(512 << 20)
	if err := b.startServers(limitArgs(limit, "allkeys-lru")...); err != nil {
		return err
	}
	peaks, err := each(b.servers, func(s *server.Server) ([]float64, error) {
		peaks, err := writeShiftingSizes(s, limit)
		// A peer may refuse a write that it has not made room for in time, which ends its column.
		if err != nil && !strings.HasPrefix(s.Name, "sorrel") && strings.Contains(err.Error(), "OOM") {
			return peaks, nil
		}
		return peaks, err
	})
	for phase := 0; err == nil && phase < len(valueSizes); phase++ {
		table.Add(fmt.Sprintf("then %d to %d bytes", valueSizes[phase].least, valueSizes[phase].most), b.row(func(i int) report.Cell {
			if phase >= len(peaks[i]) {
				return report.Cell{Value: math.NaN(), Note: "refused a write"}
			}
			return report.Cell{Value: peaks[i][phase] / float64(limit)}
		}))
	}
	return err
}

func writeShiftingSizes(s *server.Server, limit int) (peaks []float64, err error) {
	defer s.Stop()
	const batchBytes = 256 << 10
	random, noise := rand.New(rand.NewPCG(1, 1)), make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	var batch []byte
	key := 0
	for _, sizes := range valueSizes {
		for written := 0; written < limit; written += len(batch) {
			first := key
			for batch = batch[:0]; len(batch) < batchBytes; key++ {
				size := float64(sizes.least) * math.Pow(float64(sizes.most)/float64(sizes.least), random.Float64())
				batch = appendOnKey(batch, "SET", key, noise[:int(size)])
			}
			if err := s.Send(batch); err != nil {
				return nil, err
			}
			if _, err := s.Await(key - first); err != nil {
				return peaks, err
			}
		}
		peak, err := s.PeakResident()
		if err != nil {
			return nil, err
		}
		peaks = append(peaks, peak)
	}
	return peaks, nil
}

func appendOnKey(dst []byte, command string, key int, rest ...[]byte) []byte {
	var name [24]byte
	dst = resp.AppendBulk(resp.AppendArray(dst, 2+len(rest)), []byte(command))
	dst = resp.AppendBulk(dst, strconv.AppendInt(append(name[:0], "key:"...), int64(key), 10))
	for _, word := range rest {
		dst = resp.AppendBulk(dst, word)
	}
	return dst
}
