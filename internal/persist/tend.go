package persist

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

const (
	tendInterval = 100 * time.Millisecond

	// After a snapshot, compaction rests this many times as long, so that it takes a small share of a busy server.
	// So does any automatic snapshot after one that failed, and for at least retryAfter.
	restFactor = 20
	retryAfter = time.Second
	// The rest is cut short by a journal of this many times the size that is due for compaction.
	overdueFactor = 16
	// Each start adds a run, which takes a segment however little it holds.
	maxRuns = 32
)

// tend does the background work, until Close.
func (s *Store) tend() {
	ticker := time.NewTicker(tendInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.wake:
		case <-ticker.C:
		}
		s.work.Lock()
		if s.loaded && !s.stopping {
			s.tendOnce()
		}
		s.work.Unlock()
	}
}

func (s *Store) tendOnce() {
	if fault := s.read().fault; fault != nil {
		s.mendFault(fault)
		return
	}
	s.reconcile()
	if purpose := s.due(); purpose != forNothing {
		_ = s.snapshot(snapshotRequest{purpose: purpose}) // logged, and shown by Status
		s.wake.Ring()
	}
}

// due returns the snapshot to take now, if any.
func (s *Store) due() purpose {
	v, now := s.settings.Load(), s.read()
	rested := time.Now().After(s.restUntil)
	switch {
	case now.fault != nil || now.queued > 0:
		return forNothing
	case now.saveAsked:
		return forBackgroundSave
	case now.rewriteAsked:
		return forRewrite
	case now.lastFailed && !rested:
		return forNothing
	case now.stopsWrites(v) || s.savePointDue(v, now):
		return forBackgroundSave
	case now.journal == nil || v.AutoAOFRewritePercentage == 0:
		return forNothing
	}
	limit := max(float64(v.AutoAOFRewriteMinSize), float64(now.snapshotBytes)*float64(v.AutoAOFRewritePercentage)/100)
	size := float64(now.journalBytes())
	if rested && (size > limit || now.runs > maxRuns) || size > limit*overdueFactor {
		return forCompaction
	}
	return forNothing
}

func (s *Store) savePointDue(v *config.Values, now state) bool {
	if len(v.Save) == 0 {
		return false
	}
	seconds, changes := int64(s.Engine.Now().Sub(now.lastSave).Seconds()), s.Engine.Counters().Changes-now.savedChanges
	return slices.ContainsFunc(v.Save, func(p config.SavePoint) bool { return seconds >= p.Seconds && changes >= p.Changes })
}
