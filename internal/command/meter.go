package command

import (
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/stats"
)

// Whatever runs on a loop is short, so a slow log with a threshold this high needs no reading per command.
const timeEachBelowMicros = 1000

// meter counts and times an executor's commands. Reading the clock costs a third of a GET, so it times
// stretches: calls of one command, or of constant-time commands, which then share the time evenly.
type meter struct {
	instance *Instance

	slowMicros int64 // the slow log's threshold
	timeEach   bool
	since      time.Duration // the start of the stretch, by Instance.Uptime
	stretch    []tally
	inner      []tally // the commands that the stretch's scripts have run

	mu      sync.Mutex
	stats   []stats.Calls // by command id
	traffic Traffic
}

func (m *meter) start(slowMicros int64) {
	m.slowMicros, m.timeEach = slowMicros, slowMicros >= 0 && slowMicros < timeEachBelowMicros
	m.since = m.instance.Uptime()
}

// tally is the calls of one command in a stretch.
type tally struct {
	command *row
	calls   int
	// The first call's client and request.
	client  *Client
	request int
	args    [][]byte // instead of request, for a queued command
}

// before is called when the next command differs from the last.
func (x *Executor) before(next *row) {
	x.burst.Flush()
	if s := x.meter.stretch; len(s) > 0 && (!s[len(s)-1].command.constant || !next.constant) {
		x.endStretch()
	}
}

func (x *Executor) after(c *Call, request int) {
	m := &x.meter
	if countAgain(m.stretch, c.command) {
		return
	}
	if m.stretch = append(m.stretch, tally{c.command, 1, c.Client, request, nil}); m.timeEach {
		x.endStretch()
	}
}

// afterQueued is after for a command of a transaction, whose arguments will not outlast that.
func (x *Executor) afterQueued(client *Client, q *queued) {
	m := &x.meter
	if q.command.constant && !x.call.offLoop && countAgain(m.stretch, q.command) {
		return
	}
	if m.stretch = append(m.stretch, tally{q.command, 1, client, 0, q.args}); m.timeEach || !q.command.constant || x.call.offLoop {
		x.endStretch()
	}
}

// countInner counts a command of a script. They share the script's time evenly.
func (m *meter) countInner(c *row) {
	if !countAgain(m.inner, c) {
		m.inner = append(m.inner, tally{command: c, calls: 1})
	}
}

// countAgain adds a call to a command's tally, and reports whether it has one.
func countAgain(tallies []tally, c *row) bool {
	for i := range tallies {
		if tallies[i].command == c {
			tallies[i].calls++
			return true
		}
	}
	return false
}

func totalCalls(tallies []tally) (calls int) {
	for i := range tallies {
		calls += tallies[i].calls
	}
	return calls
}

// endStretch publishes the stretch's figures.
func (x *Executor) endStretch() {
	m := &x.meter
	calls := totalCalls(m.stretch)
	if calls == 0 {
		return
	}
	now := m.instance.Uptime()
	each := (now - m.since) / time.Duration(calls)
	tracked := m.instance.config.Current().LatencyTracking
	m.mu.Lock()
	for i := range m.stretch {
		t := &m.stretch[i]
		m.stats[t.command.id].Record(t.calls, each, tracked)
	}
	for _, t := range m.inner {
		m.stats[t.command.id].Record(t.calls, (now-m.since)/time.Duration(totalCalls(m.inner)), tracked)
	}
	m.mu.Unlock()
	if each >= time.Millisecond {
		m.instance.noteCommandLatency(m.stretch[0].command, each)
	}
	if t := &m.stretch[0]; calls == 1 && m.slowMicros >= 0 && each.Microseconds() >= m.slowMicros {
		x.logSlow(t, each)
	}
	m.since, m.stretch, m.inner = now, m.stretch[:0], m.inner[:0]
}

func (x *Executor) logSlow(t *tally, spent time.Duration) {
	in, client, command, args := x.instance, t.client, t.command, t.args
	if args == nil {
		args = x.args[x.requests[t.request].argEnd:x.requests[t.request+1].argEnd]
	}
	if b := client.blocked.Load(); b != nil && command.Flags&spec.Blocking != 0 {
		kept := cloneArgs(args)
		b.log = func() { in.noteSlow(client, command, kept, spent) }
	} else {
		in.noteSlow(client, command, args, spent)
	}
}

func (m *meter) countFailure(c *row) {
	m.mu.Lock()
	m.stats[c.id].Failed++
	m.mu.Unlock()
}

func (m *meter) countRejection(c *row) {
	m.mu.Lock()
	m.stats[c.id].Rejected++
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
