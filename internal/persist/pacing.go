package persist

import (
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

const (
	// After a snapshot, compaction rests this many times as long, so that it takes a small share of a busy server.
	// So does any automatic snapshot after one that failed, and for at least retryAfter.
	restFactor = 20
	retryAfter = time.Second
	// The rest is cut short by a journal of this many times the size that is due for compaction.
	overdueFactor = 16
	// Each start adds a run, which takes a segment however little it holds.
	maxRuns = 32
)

// Footprint is what a restart would read, on a single server or a group's node.
type Footprint struct {
	SnapshotBytes, JournalBytes int64
	Runs                        int
}

// NeedsCompaction reports whether a snapshot should be taken now, in order to shorten the journal.
func (f Footprint) NeedsCompaction(v *config.Values, rested bool) bool {
	limit := max(float64(v.AutoAOFRewriteMinSize), float64(f.SnapshotBytes)*float64(v.AutoAOFRewritePercentage)/100)
	size := float64(f.JournalBytes)
	return v.AutoAOFRewritePercentage != 0 && (rested && (size > limit || f.Runs > maxRuns) || size > limit*overdueFactor)
}

// RestUntil returns when the rest ends that follows a snapshot.
func RestUntil(took time.Duration, failed bool) time.Time {
	if failed {
		return time.Now().Add(max(retryAfter, restFactor*took))
	}
	return time.Now().Add(restFactor * took)
}
