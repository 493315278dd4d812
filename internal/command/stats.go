package command

import (
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/stats"
)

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
		done.commands += m.stats[i].Count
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
func (in *Instance) commandTotals() []stats.Calls {
	totals := make([]stats.Calls, len(in.table.all))
	for _, x := range in.executors {
		x.meter.mu.Lock()
		for id := range totals {
			totals[id].Add(&x.meter.stats[id])
		}
		x.meter.mu.Unlock()
	}
	return totals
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
	in.errors.Reset()
	in.watcher.restartRates()

	in.slow.ResetTotals()

	in.clients.mu.Lock()
	in.clients.accepted, in.clients.rejected = 0, 0
	in.clients.mu.Unlock()
}
