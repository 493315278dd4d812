package stats

import (
	"strings"
	"sync"
)

const (
	// maxErrorCodes limits INFO errorstats. One more ends it, until CONFIG RESETSTAT.
	maxErrorCodes     = 128
	maxErrorCodeBytes = 32
	errorCodesEnded   = "ERRORSTATS_DISABLED"
)

// Errors counts error replies.
type Errors struct {
	mu     sync.Mutex
	total  int64
	byCode map[string]*int64
	ended  bool
}

// Add counts a reply by its first word.
func (e *Errors) Add(text string) {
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

// Read returns the counts.
func (e *Errors) Read() (total int64, byCode map[string]int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	byCode = map[string]int64{}
	for code, count := range e.byCode {
		byCode[code] = *count
	}
	return e.total, byCode
}

// Reset sets them back to zero.
func (e *Errors) Reset() {
	e.mu.Lock()
	e.total, e.byCode, e.ended = 0, nil, false
	e.mu.Unlock()
}
