// Package hotkeys adds up the time and the traffic of each key, from one HOTKEYS START to its end, in bounded memory.
package hotkeys

import (
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/process"
	"github.com/sorreldb/sorrel/internal/survey"
)

// keysFollowed is how many keys each lane follows, for each metric.
const keysFollowed = 1024

// Options is what a session measures.
type Options struct {
	CPU, Net bool
	// Listed is how many keys are reported, and one command in Sample is counted. Seconds is 0 for no end.
	Listed, Seconds, Sample int64
}

// Sessions holds the latest session. Any goroutine may use it.
type Sessions struct {
	// OnChange is told, in order, whether one is active. It must be set before the first Start.
	OnChange func(active bool)

	mu     sync.Mutex // orders starts, stops and resets
	count  int
	latest atomic.Pointer[Session]
}

// Session is the time from one start to its end.
type Session struct {
	// Number is above 0, and tells it from the others.
	Number int

	options   Options
	startedAt time.Time
	start     *usage
	end       atomic.Pointer[usage] // nil while it is active
	timer     *time.Timer
	seed      maphash.Seed
	lanes     []lane // one for each executor, so that loops share nothing
}

type lane struct {
	mu              sync.Mutex
	spent           time.Duration
	bytes           int64
	byTime, byBytes *survey.Tally // nil until there is something to count
	_               [64]byte
}

type usage struct {
	at           time.Time
	user, system time.Duration
}

func readUsage() *usage {
	user, system, _ := process.CPUTime()
	return &usage{time.Now(), user, system}
}

// Latest returns nil if there has been no session since the last Reset.
func (all *Sessions) Latest() *Session { return all.latest.Load() }

// Active reports whether s, which may be nil, has yet to end.
func (s *Session) Active() bool { return s != nil && s.end.Load() == nil }

// Start begins a session, and reports false if one is active.
func (all *Sessions) Start(o Options, lanes int, now time.Time) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.Latest().Active() {
		return false
	}
	all.count++
	s := &Session{Number: all.count, options: o, startedAt: now, start: readUsage(), seed: maphash.MakeSeed(), lanes: make([]lane, lanes)}
	if o.Seconds > 0 {
		s.timer = time.AfterFunc(time.Duration(o.Seconds)*time.Second, func() { all.stop(s) })
	}
	all.latest.Store(s)
	all.OnChange(true)
	return true
}

// Stop ends the latest session, and reports whether it was active.
func (all *Sessions) Stop() bool { return all.stop(all.Latest()) }

func (all *Sessions) stop(s *Session) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if !s.Active() {
		return false
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	all.OnChange(false)
	s.end.Store(readUsage())
	return true
}

// Reset forgets the latest session, and reports false if that is active.
func (all *Sessions) Reset() bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.Latest().Active() {
		return false
	}
	all.latest.Store(nil)
	return true
}

// Count shares a command's time and traffic between its keys, of which it has some.
func (s *Session) Count(laneIndex int, keys []engine.Key, spent time.Duration, bytes int64) {
	n, l := int64(len(keys)), &s.lanes[laneIndex]
	bytes -= bytes % n // Redis's total is that of the shares
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spent, l.bytes = l.spent+spent, l.bytes+bytes; l.byTime == nil {
		l.byTime, l.byBytes = survey.NewTally(keysFollowed, s.seed), survey.NewTally(keysFollowed, s.seed)
	}
	if s.options.Sample > 1 && rand.Int64N(s.options.Sample) != 0 {
		return
	}
	for i := range keys {
		if s.options.CPU {
			l.byTime.Add(keys[i].Name, int64(spent)/n)
		}
		if s.options.Net {
			l.byBytes.Add(keys[i].Name, bytes/n)
		}
	}
}
