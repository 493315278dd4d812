package journal

import (
	"fmt"
	"math"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// A write in memory cannot be undone, so it waits beforehand if the journal is this far behind.
const (
	maxUnwrittenBytes = 16 << 20
	maxUnsyncedBytes  = 256 << 20
)

// Refusal returns the reply to a write that cannot be journalled.
func Refusal(cause error) error {
	return fmt.Errorf("MISCONF Errors writing to the journal: %w. Writes are refused until the disk takes them again", vfs.WithoutPath(cause))
}

// Admit is asked before a write. It returns a channel to wait for before asking again, or the reply that refuses
// the write, or neither.
func (j *Journal) Admit() (wait <-chan struct{}, err error) {
	if !j.restricted.Load() {
		return nil, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.refusal != nil {
		return nil, j.refusal
	} else if cause := j.obstacle(); cause != nil {
		return nil, Refusal(cause)
	} else if j.end <= j.limit {
		return nil, nil
	}
	if j.relieved == nil {
		j.relieved = make(chan struct{})
	}
	return j.relieved, nil
}

// Refuse has Admit give this reply to every write, until it is called with nil.
func (j *Journal) Refuse(reply error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.refusal = reply
	j.review()
}

// obstacle returns why writes are refused, if they are.
func (j *Journal) obstacle() error {
	if j.failure == nil && j.end > j.spaceLimit() {
		return j.space.starved
	}
	return j.failure
}

// spaceLimit is the position after which no write is admitted, so that those under way still fit.
func (j *Journal) spaceLimit() int64 {
	reserve := j.options.MinSegmentBytes / 4
	if j.space.starved != nil {
		reserve = max(reserve, j.space.current.size/2)
	}
	return j.space.end() - reserve
}

// review works out the limit again, and tells whoever the outcome concerns. It needs mu.
func (j *Journal) review() {
	j.limit = min(j.written+maxUnwrittenBytes, j.Synced()+maxUnsyncedBytes, j.spaceLimit())
	if j.failure != nil || j.refusal != nil {
		j.limit = math.MinInt64
	}
	if restricted := j.end > j.limit; restricted != j.restricted.Load() {
		j.restricted.Store(restricted)
	}
	if j.relieved != nil && (j.end <= j.limit || j.refusal != nil || j.obstacle() != nil) {
		close(j.relieved)
		j.relieved = nil
	}
	if j.needsSpare() && j.space.starved == nil {
		j.wakePreparer.Ring()
	}
}

func (j *Journal) needsSpare() bool {
	return j.failure == nil && (len(j.space.spares) == 0 || j.end > j.spaceLimit())
}
