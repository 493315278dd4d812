package memory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

var evictingPolicies = []string{"allkeys-lru", "allkeys-lfu"}

func limitArgs(bytes int, policy string) []string {
	return []string{"--maxmemory", strconv.Itoa(bytes), "--maxmemory-policy", policy}
}

func evictionGroup() rig.Group {
	g := rig.Group{Name: "eviction"}
	resident := g.Table("peak resident memory so far, of a 512 MB limit", report.Percent, report.Unranked)
	hits := g.Table("hit ratio (resident memory)", report.Percent, report.Higher)
	rates := g.Table("commands per server CPU second (server busy)", report.Count, report.Higher)
	g.Add("resident", func(r *rig.Rig) error { return measureResident(r, resident) })
	for _, policy := range evictingPolicies {
		for _, t := range traces {
			name := policy + "/" + t.name
			g.Add("hits/"+name, func(r *rig.Rig) error {
				if err := r.Start(limitArgs(r.Scaled(cacheBytes)/2, policy)...); err != nil {
					return err
				}
				cells, err := rig.Each(r.Servers, func(s *server.Server) (report.Cell, error) { return measureHits(r, s, t) })
				if err == nil {
					hits.Add(name, cells)
				}
				return err
			})
		}
		g.Add("set/"+policy, func(r *rig.Rig) error { return measureEvictingSet(r, policy, rates) })
	}
	return g
}

// measureEvictingSet writes about eight times as many keys as fit.
func measureEvictingSet(r *rig.Rig, policy string, table *report.Table) error {
	data := rig.Dataset{Fill: "SET key:{key} {data:100}", Keys: 2_000_000}
	if err := r.Hold(rig.Setup{Args: limitArgs(32<<20, policy), Data: []rig.Dataset{data.Sized(data.Keys/4, 0)}}); err != nil {
		return err
	}
	samples, err := r.FlatOut(rig.Overwriting(data, rig.Pipelined))
	if err == nil {
		table.Add("set, "+policy, rig.RateRow(samples, rig.Sample.PerCPUSecond, rig.Sample.ServerShare))
	}
	return err
}

// valueSizes are the phases of eviction/resident. Each writes as much as the limit, in new keys.
var valueSizes = []struct{ least, most int }{
	{100, 100}, {1000, 1000}, {20_000, 20_000}, {16, 64 << 10}, {300, 300}, {100_000, 1 << 20}, {20, 400}, {3000, 5000},
}

func measureResident(r *rig.Rig, table *report.Table) error {
	limit := r.Scaled(512 << 20)
	if err := r.Start(limitArgs(limit, "allkeys-lru")...); err != nil {
		return err
	}
	peaks, err := rig.Each(r.Servers, func(s *server.Server) ([]float64, error) {
		peaks, err := writeShiftingSizes(s, limit)
		// A peer may refuse a write that it has not made room for in time, which ends its column.
		if err != nil && !strings.HasPrefix(s.Name, "sorrel") && strings.Contains(err.Error(), "OOM") {
			return peaks, nil
		}
		return peaks, err
	})
	for phase := 0; err == nil && phase < len(valueSizes); phase++ {
		table.Add(fmt.Sprintf("then %d to %d bytes", valueSizes[phase].least, valueSizes[phase].most), r.Row(func(i int) report.Cell {
			if phase >= len(peaks[i]) {
				return report.Cell{Absent: true, Note: "refused a write"}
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
