package stats

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxSpikes is how many spikes are kept for an event.
const maxSpikes = 160

// Spikes is what has reached latency-monitor-threshold.
type Spikes struct {
	mu      sync.Mutex
	byEvent map[string]Series
}

// Series is an event's spikes, oldest first. The slice is never changed, only replaced.
type Series struct {
	Event         string
	Spikes        []Spike
	LongestMillis int64
}

// Spike is the longest that an event took within one second.
type Spike struct{ UnixSeconds, Millis int64 }

// Add notes a spike. The names of events must be few.
func (l *Spikes) Add(event string, latest Spike) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.byEvent[event]
	kept := s.Spikes
	if last := len(kept) - 1; last >= 0 && kept[last].UnixSeconds == latest.UnixSeconds {
		latest.Millis, kept = max(latest.Millis, kept[last].Millis), kept[:last]
	}
	kept = kept[max(len(kept)+1-maxSpikes, 0):]
	if l.byEvent == nil {
		l.byEvent = map[string]Series{}
	}
	l.byEvent[event] = Series{event, append(slices.Clip(kept), latest), max(s.LongestMillis, latest.Millis)}
}

// Of returns an event's spikes.
func (l *Spikes) Of(event string) Series {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byEvent[event]
}

// All returns those of every event, by name.
func (l *Spikes) All() []Series {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.byEvent), func(a, b Series) int { return strings.Compare(a.Event, b.Event) })
}

// Forget drops some events, or all if none is named, and returns how many it had.
func (l *Spikes) Forget(events []string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	had := len(l.byEvent)
	maps.DeleteFunc(l.byEvent, func(event string, _ Series) bool { return len(events) == 0 || slices.Contains(events, event) })
	return had - len(l.byEvent)
}

// MeanMillis needs a series that has spikes.
func (s Series) MeanMillis() (mean int64) {
	for _, spike := range s.Spikes {
		mean += spike.Millis
	}
	return mean / int64(len(s.Spikes))
}

// Graph draws a bar for each spike, after the line of figures that Redis starts with.
func (s Series) Graph(now time.Time) string {
	const width = 60
	low, high := s.LongestMillis, int64(0)
	for _, spike := range s.Spikes {
		low, high = min(low, spike.Millis), max(high, spike.Millis)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s - high %d ms, low %d ms (all time high %d ms)\n%s\n", s.Event, high, low, s.LongestMillis, strings.Repeat("-", 80))
	for _, spike := range s.Spikes {
		age := time.Duration(now.Unix()-spike.UnixSeconds) * time.Second
		fmt.Fprintf(&text, "%9v ago %s %d\n", age, strings.Repeat("#", int(max(spike.Millis*width/high, 1))), spike.Millis)
	}
	return text.String()
}
