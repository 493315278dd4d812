// Package slowlog keeps the latest slow commands for SLOWLOG, sums them up for INFO, and writes some of them to the server's
// log, where they outlive a restart.
package slowlog

import (
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

// Log is safe for concurrent use. The zero Log is empty.
type Log struct {
	mu sync.Mutex
	// entries is oldest first. Its elements never change, so a reader may keep a slice of it without the lock.
	entries []*Entry
	nextID  int64
	totals  map[string]Total
	lines   ration
}

// Entry is one slow call.
type Entry struct {
	ID, UnixSeconds  int64
	Spent            time.Duration
	Command          string
	Args             []string
	Addr, ClientName string
}

// Total sums up slow calls, whether or not they are still in the log.
type Total struct {
	Count        int64
	Sum, Longest time.Duration
}

// Plus returns the total of both.
func (t Total) Plus(other Total) Total {
	return Total{t.Count + other.Count, t.Sum + other.Sum, max(t.Longest, other.Longest)}
}

// Add logs a call. It gives the entry its ID, and as its Args a copy of as much of the request as the settings allow.
func (l *Log) Add(entry *Entry, request [][]byte, cfg *config.Values, logger *slog.Logger) {
	entry.Args = abridge(request, cfg.SlowlogEntryMaxArgc, cfg.SlowlogEntryMaxStringLen)
	l.mu.Lock()
	entry.ID = l.nextID
	l.nextID++
	l.entries = append(l.entries, entry)
	if l.trim(cfg.SlowlogMaxLen); l.totals == nil {
		l.totals = map[string]Total{}
	}
	l.totals[entry.Command] = l.totals[entry.Command].Plus(Total{1, entry.Spent, entry.Spent})
	skipped, ok := l.lines.admit(entry.UnixSeconds, cfg.SlowlogLinesPerSecond)
	if l.mu.Unlock(); ok {
		entry.writeLine(logger, cfg.HideUserDataFromLog, skipped)
	}
}

func abridge(request [][]byte, maxArgs, maxBytes int) []string {
	kept := make([]string, min(len(request), maxArgs))
	for i := range kept {
		if arg := request[i]; len(arg) > maxBytes {
			kept[i] = fmt.Sprintf("%s... (%d more bytes)", arg[:maxBytes], len(arg)-maxBytes)
		} else {
			kept[i] = string(arg)
		}
	}
	if last := len(kept) - 1; len(kept) < len(request) {
		kept[last] = fmt.Sprintf("... (%d more arguments)", len(request)-last)
	}
	return kept
}

func (l *Log) trim(maxLen int64) {
	if extra := int64(len(l.entries)) - maxLen; extra > 0 {
		l.entries = l.entries[extra:]
	}
	if len(l.entries) == 0 {
		l.entries = nil
	}
}

// UpTo drops all but the latest maxLen entries, and returns those, oldest first.
func (l *Log) UpTo(maxLen int64) []*Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trim(maxLen)
	return l.entries
}

// Totals returns those of each command that has been slow.
func (l *Log) Totals() map[string]Total {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.totals)
}

// ResetTotals keeps the entries.
func (l *Log) ResetTotals() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.totals)
}
