package command

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	errNestedMonitor handler.Error = "ERR MONITOR isn't allowed for DENY BLOCKING client"
	// Redis keeps its monitors as replicas.
	errMonitorOnKeys handler.Error = "ERR Replica can't interact with the keyspace"
)

func monitorCommands() []Command {
	return []Command{
		{Run: onServer(monitor), Spec: spec.Spec{Name: "monitor", Arity: 1, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "1.0.0",
			Summary: "Receive a line for each command that the server runs.", Complexity: "O(1)"}},
	}
}

// monitors is the clients that have sent MONITOR.
type monitors struct {
	mu      sync.Mutex
	roster  push.Roster[*monitorPlace]
	courier push.Courier
}

type monitorPlace struct {
	queue *push.Queue
	ended atomic.Bool
}

func (p *monitorPlace) Ended() bool { return p.ended.Load() }

func monitor(c *Call) error {
	if c.Nested() {
		return errNestedMonitor
	}
	client, in := c.Client, c.Instance()
	in.monitors.mu.Lock()
	defer in.monitors.mu.Unlock()
	if client.isMonitor() || client.Pushes.Closed() {
		return nil // Redis does not answer a second time
	}
	place := &monitorPlace{queue: &client.Pushes}
	client.monitor.Store(place)
	client.setSpecial(monitoring, true)
	in.monitors.roster.Add(place)
	in.setSpecial(monitored, true)
	c.Reply.OK()
	return nil
}

func (c *Client) isMonitor() bool { return c.monitor.Load() != nil }

// stopMonitoring may be called by any goroutine.
func (c *Client) stopMonitoring() {
	in := c.instance
	in.monitors.mu.Lock()
	defer in.monitors.mu.Unlock()
	if place := c.monitor.Swap(nil); place != nil {
		place.ended.Store(true)
		if in.monitors.roster.NoteEnd(); in.monitors.roster.Len() == 0 {
			in.setSpecial(monitored, false)
		}
	}
}

func (c *Call) mayMonitorRun() bool {
	publishes := c.command.Group == spec.PubSub && c.command.Flags&spec.Fast != 0
	return !publishes && c.command.Flags&(spec.ReadOnly|spec.Write|spec.MayReplicate) == 0
}

// monitorLine is a command that has run. It is put into words only when it is sent, which may be left to a courier.
type monitorLine struct {
	unixMicros int64
	db         int
	source     string
	args       [][]byte
	bytes      int
}

// showToMonitors reports the call once its transaction has ended. source is "" unless a script has made the call.
func (c *Call) showToMonitors(source string) {
	if c.command.Flags&spec.Admin != 0 {
		return
	}
	if source == "" {
		if source = c.Client.Addr; c.Client.Unix {
			source = "unix:" + strings.NewReplacer("\r", " ", "\n", " ").Replace(strings.TrimSuffix(source, ":0"))
		}
	}
	line := &monitorLine{unixMicros: c.Instance().engine.Now().UnixMicro(), db: c.Client.DB, source: source, args: make([][]byte, len(c.Args))}
	for i, arg := range c.Args {
		if isSecret(c, i) {
			arg = []byte(redacted)
		}
		line.args[i], line.bytes = make([]byte, len(arg)), line.bytes+len(arg)
		piecewise.Copy(line.args[i], arg)
	}
	if c.Tx != nil {
		c.Tx.Note(nil, line)
		return
	}
	r := &c.executor.reporter
	r.setOut(c.Client.Awaits)
	c.Instance().monitors.send(&r.trip, line)
	c.Charge(r.comeBack())
}

func (m *monitors) send(trip *push.Trip, line *monitorLine) {
	const quotingWorkPerByte = 8
	m.mu.Lock()
	places, after := m.roster.Snapshot(), trip.After
	m.mu.Unlock()
	m.courier.Do(trip, min(line.bytes, maxTripWork)*quotingWorkPerByte+push.Work(line.bytes, len(places)), func() {
		frame := line.frame()
		for _, p := range places {
			p.queue.PushIf(frame, nil, after, func(bool) bool { return !p.Ended() })
		}
	})
}

func (l *monitorLine) frame() []byte {
	const usualOverhead = 128
	frame := fmt.Appendf(make([]byte, 0, l.bytes+usualOverhead), "+%d.%06d [%d %s]",
		l.unixMicros/1e6, l.unixMicros%1e6, l.db, l.source)
	for _, arg := range l.args {
		frame = resp.AppendQuoted(append(frame, ' '), arg)
	}
	return append(frame, "\r\n"...)
}

func (c *Call) isScript() bool { return c.command.Script }
