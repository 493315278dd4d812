package persist

import (
	"sync/atomic"
	"time"
)

// loadProgress is how far a load has come.
type loadProgress struct {
	active      atomic.Bool
	since       time.Time // guarded by Store.mu
	done, total atomic.Int64
	keys        atomic.Int64 // in the last snapshot that was loaded
}

func (p *loadProgress) set(active bool, now time.Time) {
	p.active.Store(active)
	p.since = now
}

func (p *loadProgress) begin(total int64) {
	p.done.Store(0)
	p.total.Store(total)
}

// Status is what INFO shows. A duration is negative if there is no such thing.
type Status struct {
	Loading                 bool
	LoadingSince            time.Time
	LoadedBytes, TotalBytes int64
	KeysLoaded              int64

	// Changes counts those since the last snapshot, which was finished at LastSave.
	Changes  int64
	LastSave time.Time
	// Saves are the snapshots of SAVE, BGSAVE and the save setting, and Rewrites the others.
	Saves, Rewrites  SnapshotStatus
	RewriteScheduled bool

	Journalling, WritesFail bool
	// JournalBytes is what a restart would replay after the snapshot.
	SnapshotBytes, JournalBytes, UnsyncedBytes int64
	// Syncs counts the journal's since the start, and SyncTime is how long they took.
	Syncs    int64
	SyncTime time.Duration
}

// SnapshotStatus describes the snapshots of one kind.
type SnapshotStatus struct {
	Count, FailuresInARow int64
	RunningFor, LastTook  time.Duration
}

// Status returns the present state.
func (s *Store) Status() Status {
	s.mu.Lock()
	now, since := s.state, s.progress.since
	s.mu.Unlock()
	status := Status{
		Loading: s.progress.active.Load(), LoadingSince: since, KeysLoaded: s.progress.keys.Load(),
		LoadedBytes: s.progress.done.Load(), TotalBytes: max(s.progress.total.Load(), s.progress.done.Load()),
		Changes: max(0, s.Engine.Counters().Changes-now.savedChanges), LastSave: now.lastSave,
		Saves:       SnapshotStatus{now.saves, now.saveFailures, -1, now.lastSaveTook},
		Rewrites:    SnapshotStatus{now.rewrites, now.rewriteFailures, -1, now.lastRewriteTook},
		Journalling: s.settings.Load().AppendOnly, WritesFail: now.fault != nil || now.starved != nil || now.unstarted != nil,
		SnapshotBytes: now.snapshotBytes, JournalBytes: now.journalBytes(), RewriteScheduled: now.rewriteAsked && now.running == forBackgroundSave,
	}
	status.Syncs, status.SyncTime = s.syncs.Read()
	switch {
	case now.running == forBackgroundSave:
		status.Saves.RunningFor = time.Since(now.runningSince)
	case now.running.isRewrite():
		status.Rewrites.RunningFor = time.Since(now.runningSince)
	case now.saveAsked:
		status.Saves.RunningFor = 0
	case now.rewriteAsked:
		status.Rewrites.RunningFor = 0
	}
	if now.journal != nil {
		synced := now.journal.Synced()
		status.UnsyncedBytes = now.journal.End() - synced
	}
	return status
}

// ResetCounts starts the counts of snapshots again.
func (s *Store) ResetCounts() { s.change(func() { s.saves, s.rewrites = 0, 0 }) }

// LastSave returns when the last snapshot was finished, or else when the server started.
func (s *Store) LastSave() time.Time { return s.read().lastSave }

func (s *state) journalBytes() int64 {
	if s.journal == nil {
		return 0
	}
	return s.journal.End() - s.snapshotPosition
}
