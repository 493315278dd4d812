package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/command/spec"
)

// maxSpikes is how many spikes are kept for an event.
const maxSpikes = 160

const (
	slowCommandEvent = "command"
	fastCommandEvent = "fast-command"
)

// spikeLog is what has reached latency-monitor-threshold.
type spikeLog struct {
	mu      sync.Mutex
	byEvent map[string]spikeSeries
}

// spikeSeries is an event's spikes, oldest first. The slice is never changed, only replaced.
type spikeSeries struct {
	event         string
	spikes        []spike
	longestMillis int64
}

// spike is the longest that an event took within one second.
type spike struct{ unixSeconds, millis int64 }

// NoteLatency tells LATENCY how long an event took. The names of events must be few.
func (in *Instance) NoteLatency(event string, took time.Duration) {
	if threshold := in.config.Current().LatencyMonitorThreshold; threshold > 0 && took.Milliseconds() >= threshold {
		in.spikes.add(event, spike{in.engine.Now().Unix(), took.Milliseconds()})
	}
}

func (in *Instance) noteCommandLatency(command *row, took time.Duration) {
	if command.Flags&spec.Fast != 0 {
		in.NoteLatency(fastCommandEvent, took)
	} else {
		in.NoteLatency(slowCommandEvent, took)
	}
}

func (l *spikeLog) add(event string, latest spike) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.byEvent[event]
	kept := s.spikes
	if last := len(kept) - 1; last >= 0 && kept[last].unixSeconds == latest.unixSeconds {
		latest.millis, kept = max(latest.millis, kept[last].millis), kept[:last]
	}
	kept = kept[max(len(kept)+1-maxSpikes, 0):]
	if l.byEvent == nil {
		l.byEvent = map[string]spikeSeries{}
	}
	l.byEvent[event] = spikeSeries{event, append(slices.Clip(kept), latest), max(s.longestMillis, latest.millis)}
}

func (l *spikeLog) of(event string) spikeSeries {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byEvent[event]
}

func (l *spikeLog) all() []spikeSeries {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.byEvent), func(a, b spikeSeries) int { return strings.Compare(a.event, b.event) })
}

// forget drops some events, or all if none is named, and returns how many it had.
func (l *spikeLog) forget(events []string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	had := len(l.byEvent)
	maps.DeleteFunc(l.byEvent, func(event string, _ spikeSeries) bool { return len(events) == 0 || slices.Contains(events, event) })
	return had - len(l.byEvent)
}

func (s spikeSeries) meanMillis() (mean int64) {
	for _, spike := range s.spikes {
		mean += spike.millis
	}
	return mean / int64(len(s.spikes))
}

// graph draws a bar for each spike, after the line of figures that Redis starts with.
func (s spikeSeries) graph(now time.Time) string {
	const width = 60
	low, high := s.longestMillis, int64(0)
	for _, spike := range s.spikes {
		low, high = min(low, spike.millis), max(high, spike.millis)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s - high %d ms, low %d ms (all time high %d ms)\n%s\n", s.event, high, low, s.longestMillis, strings.Repeat("-", 80))
	for _, spike := range s.spikes {
		age := time.Duration(now.Unix()-spike.unixSeconds) * time.Second
		fmt.Fprintf(&text, "%9v ago %s %d\n", age, strings.Repeat("#", int(max(spike.millis*width/high, 1))), spike.millis)
	}
	return text.String()
}
