package persist

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

const tendInterval = 100 * time.Millisecond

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
	case now.journal != nil && Footprint{now.snapshotBytes, now.journalBytes(), now.runs}.NeedsCompaction(v, rested):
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
