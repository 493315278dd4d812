package persist

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/journal"
)

func policyOf(v *config.Values) journal.Policy {
	switch v.AppendFsync {
	case "everysec":
		return journal.EverySecond
	case "no":
		return journal.No
	}
	return journal.Always
}

// standIn takes the place of a journal in order to refuse writes. All that it is given is the deletions of expired
// keys, one at most for each key or field. It keeps them for the journal that takes over.
type standIn struct {
	mu     sync.Mutex
	reply  error
	frames [][]byte
}

func (in *standIn) Append(frame []byte) int64 { return in.Adopt(slices.Clone(frame)) }

func (in *standIn) Adopt(frame []byte) int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.frames = append(in.frames, frame)
	return 0
}

func (in *standIn) Admit() (<-chan struct{}, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return nil, in.reply
}

func (in *standIn) Kick() {}

// refuse has every write answered with an error, or none if it is nil.
func (s *Store) refuse(reply error) {
	switch {
	case s.journal != nil:
		s.journal.Refuse(reply)
	case s.standIn != nil && reply != nil:
		s.standIn.mu.Lock()
		s.standIn.reply = reply
		s.standIn.mu.Unlock()
	case s.standIn != nil || reply != nil:
		s.Engine.Alone(func(tx *engine.Tx) { s.detach(tx, reply) })
	}
}

// detach leaves the engine with no journal, or with a stand-in that gives a reply.
func (s *Store) detach(tx *engine.Tx, reply error) {
	if reply == nil {
		s.standIn = nil
		tx.SetJournal(nil)
	} else {
		s.standIn = &standIn{reply: reply}
		tx.SetJournal(s.standIn)
	}
}

// reconcile starts or stops the journal, and refuses or admits writes, as the settings and the disk have it.
func (s *Store) reconcile() {
	v := s.settings.Load()
	switch {
	case v.AppendOnly && s.journal == nil:
		if asked := s.applied == nil || !s.applied.AppendOnly; asked || !s.ahead || time.Now().After(s.restUntil) {
			s.noteRoom(&s.unstarted, s.startJournal())
		}
	case !v.AppendOnly && s.journal != nil:
		_ = s.journal.Sync(s.journal.End()) // a failure matters no more: the data stays in memory
		s.Engine.Alone(func(tx *engine.Tx) { s.detach(tx, nil) })
		_ = s.closeJournal()
		s.Host.Settle(s.end)
		s.recordStop()
	}
	if !v.AppendOnly && (!s.ahead || s.unstarted != nil) {
		s.change(func() { s.ahead, s.unstarted = true, nil })
	}
	s.refuse(s.refusal(v))
	if s.applied != v {
		s.change(func() { s.applied = v })
	}
}

type reply string

func (r reply) Error() string { return string(r) }

const (
	replyNoSnapshot reply = "MISCONF Sorrel is set to take snapshots, but cannot write one, so writes are refused. See its log, and the setting stop-writes-on-bgsave-error."
	replyStopping   reply = "ERR The server is shutting down, and takes no more writes."
)

// refusal returns the reply to writes that a running journal would not give by itself.
func (s *Store) refusal(v *config.Values) error {
	switch now := s.read(); {
	case now.unstarted != nil:
		return journal.Refusal(now.unstarted)
	case now.stopsWrites(v):
		return replyNoSnapshot
	}
	return nil
}

func (s *state) stopsWrites(v *config.Values) bool {
	return s.saveFailures > 0 && !v.AppendOnly && v.StopWritesOnBgsaveError && len(v.Save) > 0
}

// noteRoom sets one of the state's reasons that there is no room, and logs a change.
func (s *Store) noteRoom(reason *error, cause error) {
	var before error
	s.change(func() { before, *reason = *reason, cause })
	if before == nil && cause != nil && s.ctx.Err() == nil {
		s.Logger.Error("The journal cannot get room on the disk, so writes are refused until it can", "error", cause)
	} else if before != nil && cause == nil {
		s.Logger.Warn("The journal has room again, and writes are taken")
	}
}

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
	s.ring()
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
