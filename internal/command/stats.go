package command

import (
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
)

const (
	// maxErrorCodes limits INFO errorstats. One more ends it, until CONFIG RESETSTAT.
	maxErrorCodes     = 128
	maxErrorCodeBytes = 32
	errorCodesEnded   = "ERRORSTATS_DISABLED"
)

// errorCounts counts error replies.
type errorCounts struct {
	mu     sync.Mutex
	total  int64
	byCode map[string]*int64
	ended  bool
}

func (e *errorCounts) add(text string) {
	code, _, found := strings.Cut(text[:min(len(text), maxErrorCodeBytes)], " ")
	if !found {
		code = "ERR"
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total++
	switch count := e.byCode[code]; {
	case e.ended:
	case count != nil:
		*count++
	case len(e.byCode) == maxErrorCodes:
		e.byCode, e.ended = map[string]*int64{errorCodesEnded: new(int64(1))}, true
	default:
		if e.byCode == nil {
			e.byCode = map[string]*int64{}
		}
		e.byCode[strings.Clone(code)] = new(int64(1))
	}
}

func (e *errorCounts) read() (total int64, byCode map[string]int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	byCode = map[string]int64{}
	for code, count := range e.byCode {
		byCode[code] = *count
	}
	return e.total, byCode
}

func (e *errorCounts) reset() {
	e.mu.Lock()
	e.total, e.byCode, e.ended = 0, nil, false
	e.mu.Unlock()
}

// engineTotals is the engine's statistics. The engine never resets them, so a reset is a reading to subtract.
type engineTotals struct {
	engine.Counters
	lazyFreed int64
	excess    time.Duration // above maxmemory
}

func (in *Instance) readEngineTotals() engineTotals {
	_, freed := in.engine.LazyFrees()
	_, excess := in.engine.Excess()
	return engineTotals{in.engine.Counters(), freed, excess}
}

func (in *Instance) engineTotalsSinceReset() engineTotals {
	base := in.totalsAtReset.Load()
	t := in.readEngineTotals()
	t.Hits -= base.Hits
	t.Misses -= base.Misses
	t.Expired -= base.Expired
	t.Evicted -= base.Evicted
	t.excess -= base.excess
	t.ExpiredElements -= base.ExpiredElements
	t.lazyFreed -= base.lazyFreed
	return t
}

// workDone is how much all the executors have done.
type workDone struct {
	commands int64
	Traffic
}

func (m *meter) workDone() workDone {
	m.mu.Lock()
	defer m.mu.Unlock()
	done := workDone{Traffic: m.traffic}
	for i := range m.stats {
		done.commands += m.stats[i].calls
	}
	return done
}

func (in *Instance) workDone() workDone {
	var total workDone
	for _, x := range in.executors {
		done := x.meter.workDone()
		total.commands += done.commands
		total.Add(done.Traffic)
	}
	return total
}

// commandTotals returns the statistics of each command, by id.
func (in *Instance) commandTotals() []commandStats {
	totals := make([]commandStats, len(in.table.all))
	for _, x := range in.executors {
		x.meter.mu.Lock()
		for id, s := range x.meter.stats {
			t := &totals[id]
			t.calls += s.calls
			t.rejected += s.rejected
			t.failed += s.failed
			t.spent += s.spent
		}
		x.meter.mu.Unlock()
	}
	return totals
}

func (l *slowLog) readStats() map[*row]slowStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.stats)
}

func (in *Instance) resetStats() {
	for _, x := range in.executors {
		x.meter.mu.Lock()
		clear(x.meter.stats)
		x.meter.traffic = Traffic{}
		x.meter.mu.Unlock()
	}
	in.totalsAtReset.Store(new(in.readEngineTotals()))
	in.QueryLimitDrops.Store(0)
	in.OutputLimitDrops.Store(0)
	in.lua.Scripts.Evictions.Store(0)
	in.store.ResetCounts()
	in.replication.ResetStats()
	in.clientMemory.evictions.Store(0)
	in.access.log.ResetTotals()
	in.errors.reset()
	in.watcher.restartRates()

	in.slow.mu.Lock()
	clear(in.slow.stats)
	in.slow.mu.Unlock()

	in.clients.mu.Lock()
	in.clients.accepted, in.clients.rejected = 0, 0
	in.clients.mu.Unlock()
}
