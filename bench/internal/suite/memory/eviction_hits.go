package memory

import (
	"math/rand/v2"
	"strconv"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	// cacheBytes is the resident size that each server is brought to.
	cacheBytes        = 64 << 20
	cacheValueBytes   = 100
	lookAsidePipeline = 256

	zipfKeys = 4_000_000
	// A trace has stretches of this many requests. The first two thirds warm the cache up.
	stretchRequests = 400_000
	stretches       = 12
)

// A trace is Zipf requests, with so many keys that are used only once before each stretch.
type trace struct {
	name     string
	scanKeys int
}

var traces = []trace{{"zipf", 0}, {"zipf-with-scans", 200_000}}

// measureHits raises maxmemory during the warm-up until the process has the resident size that all are to have.
func measureHits(r *rig.Rig, s *server.Server, t trace) (report.Cell, error) {
	defer s.Stop()
	random, keys := rand.New(rand.NewPCG(1, 1)), r.Scaled(zipfKeys)
	zipf := func() int { return template.Zipf(random, keys) }
	scanned := keys
	scan := func() int { scanned++; return scanned }

	target := r.Scaled(cacheBytes)
	limit, evicted, hits, requests, resident := target/2, "0", 0, 0, 0.0
	for stretch := range stretches {
		if _, err := lookAside(s, r.Scaled(t.scanKeys), scan); err != nil {
			return report.Cell{}, err
		}
		found, err := lookAside(s, r.Scaled(stretchRequests), zipf)
		if err != nil {
			return report.Cell{}, err
		}
		if resident, err = s.Resident(); err != nil {
			return report.Cell{}, err
		}
		if stretch >= stretches*2/3 {
			hits, requests = hits+found, requests+r.Scaled(stretchRequests)
			continue
		}
		stats, err := s.Info("stats")
		if err == nil && stats["evicted_keys"] != evicted { // it is full
			evicted, limit = stats["evicted_keys"], limit+(target-int(resident))*9/10
			_, err = s.Do("CONFIG", "SET", "maxmemory", strconv.Itoa(limit))
		}
		if err != nil {
			return report.Cell{}, err
		}
	}
	return report.Cell{Value: float64(hits) / float64(requests), Note: report.Megabytes(resident)}, nil
}

// lookAside uses keys as an application uses a cache: it writes those that it does not find.
func lookAside(s *server.Server, requests int, next func() int) (hits int, err error) {
	var batch []byte
	var keys [lookAsidePipeline]int
	value := make([]byte, cacheValueBytes)
	for ; requests > 0; requests -= len(keys) {
		asked := keys[:min(requests, len(keys))]
		batch = batch[:0]
		for i := range asked {
			asked[i] = next()
			batch = appendOnKey(batch, "TOUCH", asked[i])
		}
		if err := s.Send(batch); err != nil {
			return 0, err
		}
		misses := 0
		batch = batch[:0]
		for _, key := range asked {
			if reply, err := s.Receive(); err != nil {
				return 0, err
			} else if reply == "0" {
				batch, misses = appendOnKey(batch, "SET", key, value), misses+1
			}
		}
		if err := s.Send(batch); err != nil {
			return 0, err
		}
		if _, err := s.Await(misses); err != nil {
			return 0, err
		}
		hits += len(asked) - misses
	}
	return hits, nil
}
