//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/persist/persisttest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var (
	killRounds = flag.Int("kills", 12, "how many times to kill the server under load")
	killSeed   = flag.Uint64("seed", 1, "the seed for the moments of the kills")
)

const (
	// The data is flushed after so many rounds, or its growth would slow them down.
	roundsPerFlush = 25
	// ballastKeys, in another database, make a snapshot last long enough for kills to fall in it.
	ballastKeys = 20_000
	fillBallast = `redis.call('select', 1) for i = 1, tonumber(ARGV[1]) do redis.call('set', i, i) end`
)

func TestCampaignOfKills(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(*killSeed, 0))
	var bounds persisttest.Bounds
	var inSnapshot, compactions int
	for round := 0; round <= *killRounds && !t.Failed(); round++ {
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			// A killed process loses nothing under any policy.
			policy := []string{"always", "always", "everysec", "no"}[random.IntN(4)]
			p := serving(t, dir, "--appendfsync", policy, "--io-loops", "2", "--hz", "200", "--auto-aof-rewrite-min-size", "32kb", "--auto-aof-rewrite-percentage", "1")
			bounds = checkOrRenew(t, testkit.Dial(t, p.addr), bounds, round%roundsPerFlush == 0)
			if round == *killRounds {
				return
			}
			chores := [][]string{nil, {"BGSAVE"}, {"BGREWRITEAOF", "SAVE"}}[random.IntN(3)]
			bounds = killUnderLoad(p, persisttest.New(t, bounds), time.Duration(random.IntN(200))*time.Millisecond, chores)

			// Such files are there only while a snapshot is being written or copied.
			snapshots, _ := filepath.Glob(filepath.Join(dir, "sorrel-data", "snapshot-*"))
			if copies, _ := filepath.Glob(filepath.Join(dir, "*.tmp")); len(snapshots)+len(copies) > 1 {
				inSnapshot++
			}
			compactions += strings.Count(p.read("out"), "compaction")
		})
	}
	t.Logf("%d of %d kills fell in a snapshot, and %d automatic compactions ended", inSnapshot, *killRounds, compactions)
}

// checkOrRenew checks a server that has restarted, and then gives it fresh data if renew is set.
func checkOrRenew(t *testing.T, c *testkit.Client, bounds persisttest.Bounds, renew bool) persisttest.Bounds {
	testkit.Eventually(t, "the data is loaded", func() bool { return !c.Do("DBSIZE").IsError() })
	var err error
	if bounds != nil {
		bounds, err = bounds.Check(c)
		must(t, err)
		if info := c.Do("INFO", "keyspace").Text; !strings.Contains(info, fmt.Sprintf("db1:keys=%d,", ballastKeys)) {
			t.Fatalf("keys that no one touched are lost: %s", info)
		}
	}
	if renew {
		c.Do("FLUSHALL")
		c.Do("EVAL", fillBallast, "0", fmt.Sprint(ballastKeys))
		// A value this large is saved, and served, by other paths.
		c.Do("SETRANGE", "multi:padding", "300000", "x")
		c.Do("SETRANGE", "script:padding", "300000", "x")
		bounds, err = persisttest.Prepare(c)
		must(t, err)
	}
	return bounds
}

func killUnderLoad(p *program, load *persisttest.Load, after time.Duration, chores []string) persisttest.Bounds {
	ctx, cancel := context.WithCancel(p.t.Context())
	var running sync.WaitGroup
	running.Go(func() { load.Run(ctx, p.addr, math.MaxInt, chores...) })
	time.Sleep(after)
	err := p.Process.Kill()
	_ = p.Wait()
	cancel()
	running.Wait()
	must(p.t, err)
	if p.ProcessState.Exited() {
		p.t.Errorf("the server had ended by itself: %v", p.ProcessState)
	}
	return load.Bounds()
}
