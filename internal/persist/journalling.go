package persist

import (
	"context"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/journal"
)

// startJournal begins a run. If memory is ahead of the disk, the run counts only once a snapshot precedes it.
func (s *Store) startJournal() error {
	if err := s.dir.tidy(); err != nil {
		return err
	}
	earlier := s.dir.current().journal
	if s.ahead {
		s.dir.withhold()
	}
	j, err := journal.Start(journal.Options{
		Files: s.dir.files, Dir: s.dir.path, Earlier: earlier, Position: s.end, Policy: journal.Always,
		MinSegmentBytes: s.Disk.SegmentBytes, MaxSegmentBytes: s.Disk.SegmentBytes,
		Record: s.dir.recordLayout, Progress: s.Host.Settle, Failed: s.noteFault, Syncs: &s.syncs,
		Committed: func(took time.Duration) { s.Host.NoteLatency("aof-fsync-always", took) },
		Starved:   func(cause error) { s.noteRoom(&s.starved, cause) },
	})
	if err != nil {
		s.dir.noteStopped(earlier)
		return err
	}
	s.change(func() { s.journal = j })
	j.SetPolicy(policyOf(s.settings.Load()))
	if s.ahead {
		return s.precedeWithSnapshot(j)
	}
	s.Engine.Alone(func(tx *engine.Tx) {
		if s.standIn != nil {
			for _, frame := range s.standIn.frames {
				j.Append(frame)
			}
		}
		s.standIn = nil
		tx.SetJournal(j)
	})
	return nil
}

func (s *Store) precedeWithSnapshot(j *journal.Journal) error {
	refused := s.standIn
	err := s.snapshot(snapshotRequest{purpose: forJournal, atStart: func(tx *engine.Tx) {
		if refused != nil {
			j.Refuse(refused.reply) // until the snapshot shows that the disk works
		}
		s.standIn = nil
		tx.SetJournal(j)
	}})
	if s.ahead {
		s.Engine.Alone(func(tx *engine.Tx) { s.detach(tx, journal.Refusal(err)) })
		_ = s.closeJournal() // its run never counted
		s.Host.Settle(s.end)
		return err
	}
	return nil
}

func (s *Store) noteFault(cause error) {
	s.change(func() {
		s.fault = cause
		s.interrupt()
	})
	s.wake.Ring()
}

// closeJournal stops the journal, to which nothing may be appended any more, and returns its failure.
func (s *Store) closeJournal() error {
	layout, err := s.journal.Close()
	s.end = s.journal.End()
	s.dir.noteStopped(layout)
	s.change(func() { s.journal, s.fault, s.starved = nil, nil, nil })
	return err
}

// recordStop seals the journal. Without that the next start takes it for one that crashed, which loses nothing.
func (s *Store) recordStop() {
	if err := s.dir.tidy(); err != nil {
		s.Logger.Warn("Cannot record where the journal ends", "error", err)
	}
}

// Durable reports whether the journal has everything up to a position on the disk.
func (s *Store) Durable(position int64) bool {
	now := s.read()
	return now.loaded && !now.ahead && (now.journal == nil || now.journal.Synced() >= position)
}

// AwaitDurable has the journal synced up to a position, and returns nil once it is.
func (s *Store) AwaitDurable(ctx context.Context, position int64) error {
	var j *journal.Journal
	if err := s.await(ctx, func() bool { j = s.journal; return s.loaded && !s.ahead }); err != nil || j == nil {
		return err
	}
	outcome := make(chan error, 1)
	j.WhenSynced(position, func(err error) { outcome <- err })
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
