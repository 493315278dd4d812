package persist_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/sorreldb/sorrel/internal/persist/persisttest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

var (
	everyPoint = flag.Bool("full", false, "run the campaigns at every file operation and every byte, not at a sample")
	seed       = flag.Uint64("seed", 1, "the seed of the campaigns")
)

// sample returns where a campaign starts, and how far it moves each time, if by default it takes one point in so many.
func sample(oneIn int) (first, step int) {
	if *everyPoint {
		return 0, 1
	}
	return int(*seed % uint64(oneIn)), oneIn
}

// A campaign gives many lives to copies of one disk, which has a snapshot, and a journal that ends in a power cut.
type campaign struct {
	site
	bounds persisttest.Bounds
}

func newCampaign(t *testing.T) campaign {
	s := newSite(t)
	n := s.start()
	bounds, err := persisttest.Prepare(n.Client)
	must(t, err)
	for _, then := range []string{"SAVE", "PING"} {
		load := persisttest.New(t, bounds)
		load.Run(t.Context(), n.addr, 2)
		n.eventually("INFO clients", "connected_clients:1\\r")
		n.Do(then)
		bounds, err = load.Bounds().Check(n.Client)
		must(t, err)
	}
	defer n.kill()
	return campaign{s.afterPowerCut(), bounds}
}

// A crash is a disk as it was at some moment, and what clients knew by then.
type crash struct {
	when   string
	files  *vfs.Mem
	bounds persisttest.Bounds
}

func crashOf(load *persisttest.Load, when string, image func() *vfs.Mem) (c crash) {
	bounds := load.Around(func() { c.files = image() })
	return crash{when, c.files, bounds}
}

// check starts a server after a crash.
func (c crash) check(s site) {
	n, err := s.on(c.files).tryStart("--save", "")
	if err != nil {
		s.t.Fatalf("%s: %v", c.when, err)
	}
	defer n.kill()
	if _, err := c.bounds.Check(n.Client); err != nil {
		s.t.Fatalf("%s: %v\n%s", c.when, err, n.log)
	}
}

// serve recovers, takes a load across several segments and snapshots, and stops. Every write must be taken in the end.
func serve(s site, load *persisttest.Load, steps int) {
	n, err := s.tryStart()
	if err != nil {
		return // a fault may stop the start
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), testkit.Timeout)
	defer cancel()
	if load.Run(ctx, n.addr, steps, "BGREWRITEAOF", "PING", "SAVE", "PING"); ctx.Err() != nil {
		s.t.Fatalf("writes did not resume\n%s", n.log)
	}
	_ = n.server.Close() // a fault may fall here too
}

func TestCampaignOfPowerCuts(t *testing.T) {
	// It keeps a disk for every operation, and a life that is slowed by other tests has many more.
	if !*everyPoint {
		t.Parallel()
	}
	c, random := newCampaign(t), rand.New(rand.NewPCG(*seed, 0))
	load := persisttest.New(t, c.bounds)
	var (
		mu      sync.Mutex
		crashes []crash
	)
	next, step := sample(31)
	c.files.SetHook(func(op vfs.Op, name string) error {
		mu.Lock()
		defer mu.Unlock()
		if next--; next < 0 {
			next = step - 1
			when := fmt.Sprint(" before ", op, " ", name)
			crashes = append(crashes,
				crashOf(load, "killed"+when, c.files.Kill),
				crashOf(load, "unsynced data dropped"+when, func() *vfs.Mem { return c.files.PowerCut(nil) }),
				crashOf(load, "unsynced data torn"+when, func() *vfs.Mem { return c.files.PowerCut(random) }))
		}
		return nil
	})
	serve(c.site, load, 40)
	for i := range crashes {
		crashes[i].check(c.site)
		crashes[i] = crash{}
	}
	t.Logf("%d crashes", len(crashes))
}

// A fault is asked before each operation from its first on, with the number of those that it has seen.
type fault func(files *vfs.Mem, load *persisttest.Load, seen int) error

func TestCampaignOfFaults(t *testing.T) {
	t.Parallel()
	errorFor := func(operations int) fault {
		return func(_ *vfs.Mem, _ *persisttest.Load, seen int) error {
			if seen < operations {
				return syscall.EIO
			}
			return nil
		}
	}
	fullUntilRefused := func(files *vfs.Mem, load *persisttest.Load, seen int) error {
		if seen == 0 {
			files.SetCapacity(1)
		} else if load.Refusals() > 0 {
			files.SetCapacity(0)
		}
		return nil
	}
	c := newCampaign(t)
	for name, f := range map[string]fault{"one error": errorFor(1), "five errors": errorFor(5), "full disk": fullUntilRefused} {
		first, step := sample(43)
		var (
			lives, passed atomic.Int64
			running       sync.WaitGroup
		)
		const atOnce = 8 // they mostly wait to try the disk again
		for range atOnce {
			running.Go(func() {
				for passed.Load() < atOnce && !t.Failed() {
					at := first + step*int(lives.Add(1)-1)
					t.Run(fmt.Sprint(name, " at ", at), func(t *testing.T) {
						if !c.liveThrough(t, f, at) {
							passed.Add(1)
						}
					})
				}
			})
		}
		running.Wait()
		t.Logf("%s: %d lives", name, lives.Load()-passed.Load())
	}
}

// liveThrough has a fault begin at an operation, and cuts the power soon after that and at the end. It reports whether
// the life had so many operations.
func (c campaign) liveThrough(t *testing.T, f fault, at int) (reached bool) {
	s, random := c.on(c.files.Kill()), rand.New(rand.NewPCG(*seed, uint64(at)))
	s.t = t
	load, seen, cutAt := persisttest.New(t, c.bounds), -at, 1+random.IntN(30)
	var (
		mu      sync.Mutex
		crashes []crash
	)
	cut := func(when string) {
		crashes = append(crashes, crashOf(load, when, func() *vfs.Mem { return s.files.PowerCut(random) }))
	}
	s.files.SetHook(func(op vfs.Op, name string) error {
		mu.Lock()
		defer mu.Unlock()
		if seen == cutAt {
			cut(fmt.Sprint("power cut before ", op, " ", name))
		}
		if seen++; seen <= 0 {
			return nil
		}
		return f(s.files, load, seen-1)
	})
	serve(s, load, 10)
	cut("power cut after the stop")
	for _, crash := range crashes {
		crash.check(s)
	}
	return seen > 0
}
