package acl

import (
	"slices"
	"sync"
	"time"
)

const (
	// MaxLoggedBytes is how much of a name that a client has chosen is kept.
	MaxLoggedBytes = 1024
	// A refusal is added to an equal one among the latest few entries, if that was last seen so recently.
	mergedEntries = 10
	mergedWithin  = time.Minute
)

// Refusal is what makes two entries of the log the same.
type Refusal struct {
	Reason Reason
	// Context is "toplevel", "multi" or "lua".
	Context string
	// Object is the command, key or channel.
	Object, User string
}

// Entry is a refusal, and the times that it has happened.
type Entry struct {
	Refusal
	ID, Count        int64
	Created, Updated time.Time
	// Client describes the latest client that was refused.
	Client string
}

// Log is the latest refusals. Its zero value is ready, and any goroutine may use it.
type Log struct {
	mu      sync.Mutex
	entries []Entry // oldest first
	nextID  int64
	totals  [reasons]int64
}

// Add notes a refusal, and keeps at most maxLen entries.
func (l *Log) Add(r Refusal, client string, now time.Time, maxLen int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totals[r.Reason]++
	entry := Entry{Refusal: r, ID: l.nextID, Created: now}
	older := max(len(l.entries)-mergedEntries, 0)
	if i := slices.IndexFunc(l.entries[older:], func(e Entry) bool { return e.Refusal == r && now.Sub(e.Updated) <= mergedWithin }); i >= 0 {
		entry = l.entries[older+i]
		l.entries = slices.Delete(l.entries, older+i, older+i+1)
	} else {
		l.nextID++
	}
	entry.Count, entry.Updated, entry.Client = entry.Count+1, now, client
	l.entries = append(l.entries, entry)
	l.entries = l.entries[max(len(l.entries)-maxLen, 0):]
}

// Latest returns up to count entries, newest first.
func (l *Log) Latest(count int) []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	latest := slices.Clone(l.entries[max(len(l.entries)-count, 0):])
	slices.Reverse(latest)
	return latest
}

// Clear drops the entries.
func (l *Log) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
}

// Total returns the number of refusals for a reason since ResetTotals.
func (l *Log) Total(r Reason) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.totals[r]
}

// ResetTotals sets every Total to 0.
func (l *Log) ResetTotals() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.totals[:])
}
