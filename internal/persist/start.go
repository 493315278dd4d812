package persist

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// startPatience is how long Start waits for the data, so that clients of a small server never see it loading.
const startPatience = 500 * time.Millisecond

// Start takes the directory and begins to load it. It returns when that is done, or has taken a while.
func (s *Store) Start() error {
	v := s.settings.Load()
	if err := s.dir.open(); err != nil {
		return s.advise(err)
	}
	if !s.dir.manifest.blank() {
		if err := s.dir.checkDump(v.DBFilename); err != nil {
			return err
		}
		s.warnOfRedisLog()
	}
	if persists(v) {
		// Data that is there can be served from a full disk.
		if err := s.dir.tidy(); err != nil && (!vfs.IsFull(err) || s.dir.manifest.blank()) {
			return unwritable(v, err)
		}
	}
	s.Config.OnChange(s.reconfigure)
	s.setLoading(true)
	s.tending.Go(func() {
		if s.recoverAtStart() {
			s.tend()
		}
	})
	patience, cancel := context.WithTimeout(s.ctx, startPatience)
	defer cancel()
	_ = s.AwaitLoaded(patience) // the state says the same
	return s.Failure()
}

func unwritable(v *config.Values, cause error) error {
	return fmt.Errorf(`cannot store data in %s: %w. Choose another with --dir, or pass --save "" --appendonly no to run as a pure cache`, v.Dir, cause)
}

// Failure returns the reason that the data could not be loaded, for which the Store has asked the server to stop.
func (s *Store) Failure() error { return s.read().fatal }

// AwaitLoaded waits until the data is served, and returns the reason if it never will be.
func (s *Store) AwaitLoaded(ctx context.Context) error {
	if err := s.await(ctx, func() bool { return s.fatal != nil || !s.progress.active.Load() }); err != nil {
		return err
	}
	return s.Failure()
}

func (s *Store) setLoading(loading bool) {
	s.Host.SetLoading(loading)
	s.change(func() { s.progress.set(loading, s.Engine.Now()) })
}

func (s *Store) recoverAtStart() bool {
	s.work.Lock()
	defer s.work.Unlock()
	err := s.load()
	if err == nil {
		err = s.checkDatabases()
	}
	if err != nil {
		s.giveUp(err)
		return false
	}
	s.finishLoading()
	s.announce(s.settings.Load())
	s.setLoading(false)
	return true
}

// finishLoading takes memory to be what the disk has, and starts the journal if one is wanted.
func (s *Store) finishLoading() {
	changes := s.Engine.Counters().Changes
	s.change(func() { s.loaded, s.ahead, s.savedChanges = true, false, changes })
	s.reconcile()
}

// giveUp stops the server, whose data could not be loaded.
func (s *Store) giveUp(err error) {
	if s.ctx.Err() == nil {
		s.change(func() { s.fatal = s.advise(err) })
		s.Host.RequestShutdown()
	}
}

func isDamage(err error) bool {
	_, damaged := errors.AsType[*journal.Damage](err)
	return damaged
}

// advise adds what to do about damage.
func (s *Store) advise(err error) error {
	if isDamage(err) {
		return fmt.Errorf(`%w. Restore a backup with "sorrel restore FILE", or run "sorrel check --repair %s" to keep what can be read`, err, s.dir.path)
	}
	return err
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
	s.ring()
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
