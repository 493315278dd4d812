// Package monitor sends a line for each command to the clients that have sent MONITOR.
package monitor

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Audience is a server's monitors. Any goroutine may use it.
type Audience struct {
	// OnChange is told, in order, whether there are any. It must be set before the first Join.
	OnChange func(some bool)
	Courier  push.Courier

	mu     sync.Mutex
	roster push.Roster[*place]
}

// Seat is a client's part in an Audience. The zero Seat is free.
type Seat struct{ place atomic.Pointer[place] }

// Taken reports whether the client is a monitor.
func (s *Seat) Taken() bool { return s.place.Load() != nil }

type place struct {
	queue *push.Queue
	ended atomic.Bool
}

func (p *place) Ended() bool { return p.ended.Load() }

// Join has lines pushed to a queue. It reports false if the seat is taken already, or the queue is closed.
func (a *Audience) Join(s *Seat, queue *push.Queue) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s.Taken() || queue.Closed() {
		return false
	}
	p := &place{queue: queue}
	s.place.Store(p)
	a.roster.Add(p)
	a.OnChange(true)
	return true
}

// Leave frees a seat, if it is taken.
func (a *Audience) Leave(s *Seat) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := s.place.Swap(nil); p != nil {
		p.ended.Store(true)
		a.roster.NoteEnd()
		a.OnChange(a.roster.Len() > 0)
	}
}

// Line is a command that has run. It is put into words only when it is sent, which may be left to a courier.
type Line struct {
	unixMicros int64
	db         int
	source     string
	args       [][]byte
	bytes      int
}

// NewLine copies a request. source is where it came from, and must have no line break.
func NewLine(at time.Time, db int, source string, args [][]byte) *Line {
	line := &Line{unixMicros: at.UnixMicro(), db: db, source: source, args: make([][]byte, len(args))}
	for i, arg := range args {
		line.args[i], line.bytes = make([]byte, len(arg)), line.bytes+len(arg)
		piecewise.Copy(line.args[i], arg)
	}
	return line
}

// Send pushes a line to those who are monitors now.
func (a *Audience) Send(trip *push.Trip, line *Line) {
	const quotingWorkPerByte, beyondAnyBudget = 8, 1 << 24
	a.mu.Lock()
	places, after := a.roster.Snapshot(), trip.After
	a.mu.Unlock()
	a.Courier.Do(trip, min(line.bytes, beyondAnyBudget)*quotingWorkPerByte+push.Work(line.bytes, len(places)), func() {
		frame := line.frame()
		for _, p := range places {
			p.queue.PushIf(frame, nil, after, func(bool) bool { return !p.Ended() })
		}
	})
}

func (l *Line) frame() []byte {
	const usualOverhead = 128
	frame := fmt.Appendf(make([]byte, 0, l.bytes+usualOverhead), "+%d.%06d [%d %s]",
		l.unixMicros/1e6, l.unixMicros%1e6, l.db, l.source)
	for _, arg := range l.args {
		frame = resp.AppendQuoted(append(frame, ' '), arg)
	}
	return append(frame, "\r\n"...)
}
