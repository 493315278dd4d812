package command

import (
	"sync"
	"time"
)

// Whatever runs on a loop is short, so a slow log with a threshold this high needs no reading per command.
const timeEachBelowMicros = 1000

// commandStats is one line of INFO commandstats.
type commandStats struct {
	calls, rejected, failed int64
	spent                   time.Duration
}

// meter counts and times an executor's commands. Reading the clock costs a third of a GET, so it times
// stretches: calls of one command, or of constant-time commands, which then share the time evenly.
type meter struct {
	instance *Instance

	slowMicros int64 // the slow log's threshold
	timeEach   bool
	since      time.Duration // the start of the stretch, by Instance.Uptime
	stretch    []*Call

	mu      sync.Mutex
	stats   []commandStats // by command id
	traffic Traffic
}

func (m *meter) start(slowMicros int64) {
	m.slowMicros, m.timeEach = slowMicros, slowMicros >= 0 && slowMicros < timeEachBelowMicros
	m.since = m.instance.Uptime()
}

func (m *meter) before(c *Call) {
	if n := len(m.stretch); n > 0 {
		if last := m.stretch[n-1].command; last != c.command && !(last.constant && c.command.constant) {
			m.finish()
		}
	}
}

func (m *meter) after(c *Call) {
	if m.stretch = append(m.stretch, c); m.timeEach {
		m.finish()
	}
}

// finish ends the stretch, and publishes its figures.
func (m *meter) finish() {
	if len(m.stretch) == 0 {
		return
	}
	now := m.instance.Uptime()
	each := (now - m.since) / time.Duration(len(m.stretch))
	m.mu.Lock()
	for _, c := range m.stretch {
		stats := &m.stats[c.command.id]
		stats.calls++
		stats.spent += each
	}
	m.mu.Unlock()
	if m.slowMicros >= 0 && each.Microseconds() >= m.slowMicros {
		for _, c := range m.stretch {
			m.instance.noteSlow(c, each)
		}
	}
	m.since, m.stretch = now, m.stretch[:0]
}

func (m *meter) countFailure(c *Command) {
	m.mu.Lock()
	m.stats[c.id].failed++
	m.mu.Unlock()
}

func (m *meter) countRejection(c *Command) {
	m.mu.Lock()
	m.stats[c.id].rejected++
	m.mu.Unlock()
}

// Traffic counts what has been read from connections and written to them.
type Traffic struct {
	BytesIn, BytesOut int64
	Reads, Writes     int64
}

// Add adds other to t.
func (t *Traffic) Add(other Traffic) {
	t.BytesIn += other.BytesIn
	t.BytesOut += other.BytesOut
	t.Reads += other.Reads
	t.Writes += other.Writes
}

// CountTraffic adds to the server's totals.
func (x *Executor) CountTraffic(t Traffic) {
	x.meter.mu.Lock()
	x.meter.traffic.Add(t)
	x.meter.mu.Unlock()
}
