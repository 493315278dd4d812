package persist

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/journal"
)

func persists(v *config.Values) bool { return v.AppendOnly || len(v.Save) > 0 }

func policyOf(v *config.Values) journal.Policy {
	switch v.AppendFsync {
	case "everysec":
		return journal.EverySecond
	case "no":
		return journal.No
	}
	return journal.Always
}

// reconfigure hears of CONFIG SET, which may hold locks, so whatever takes time is left to tend.
func (s *Store) reconfigure(old, next *config.Values) error {
	if next.Dir != old.Dir {
		if err := s.moveTo(next.Dir); err != nil {
			return err
		}
	}
	s.settings.Store(next)
	if j := s.read().journal; j != nil {
		j.SetPolicy(policyOf(next))
	}
	if next.AppendOnly != old.AppendOnly || next.AppendFsync != old.AppendFsync || persists(next) != persists(old) {
		s.announce(next)
	}
	s.wake.Ring()
	return nil
}

// moveTo is for a server that has stored nothing. Another would leave data behind that its next start overlooks.
func (s *Store) moveTo(dir string) error {
	if s.work.TryLock() {
		defer s.work.Unlock()
		if s.dir.lock == nil {
			s.dir.path = filepath.Join(dir, DirName)
			return nil
		}
	}
	return errors.New("dir holds this server's data; stop the server and move " + DirName)
}

// AwaitSettings waits until the journal has been started or stopped, or that has been tried, as the settings ask.
func (s *Store) AwaitSettings() {
	want := s.settings.Load().AppendOnly
	_ = s.await(s.ctx, func() bool { // a server that stops has nothing to wait for
		return s.applied == nil || s.applied.AppendOnly == want || s.settings.Load().AppendOnly != want || s.stopping || !s.loaded
	})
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

// announce says what a crash can lose.
func (s *Store) announce(v *config.Values) {
	const remedy = "; to lose nothing, set "
	always := ""
	if v.AppendFsync != "always" {
		always = " and appendfsync always"
	}
	switch {
	case !persists(v):
		s.Logger.Warn("Nothing is persisted: a crash or a stop loses every write" + remedy + "appendonly yes" + always)
	case !v.AppendOnly:
		s.Logger.Warn("A crash loses every write since the last snapshot"+remedy+"appendonly yes"+always, "dir", s.dir.path)
	case v.AppendFsync == "everysec":
		s.Logger.Warn("A power cut can lose the last second of writes"+remedy+"appendfsync always", "dir", s.dir.path)
	case v.AppendFsync == "no":
		s.Logger.Warn("A power cut can lose the writes that the system has not flushed"+remedy+"appendfsync always", "dir", s.dir.path)
	default:
		s.Logger.Info("A crash or a power cut loses no acknowledged write", "dir", s.dir.path)
	}
}
