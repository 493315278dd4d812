package persist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// startPatience is how long Start waits for the data, so that clients of a small server never see it loading.
const startPatience = 500 * time.Millisecond

// Start takes the directory and begins to load it. It returns when that is done, or has taken a while.
func (s *Store) Start() error {
	if err := s.takeDirectory(); err != nil {
		return err
	}
	if !s.dir.manifest.blank() {
		s.warnOfRedisLog()
	}
	// A directory that cannot be written to should show before a long load. But data can be served from a full disk.
	if v := s.settings.Load(); persists(v) {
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

// Import loads what a start would, for a caller that will keep the data somewhere else. It takes the place of Start,
// and writes nothing. Only Close may follow.
func (s *Store) Import() error {
	s.work.Lock()
	defer s.work.Unlock()
	if err := s.takeDirectory(); err != nil {
		return err
	}
	_, err := s.load()
	return s.advise(err)
}

// takeDirectory locks it and reads its manifest, and makes sure that its data is what the user expects to be loaded.
func (s *Store) takeDirectory() error {
	if err := s.dir.open(); err != nil || s.dir.manifest.blank() {
		return s.advise(err)
	}
	return s.dir.checkDump(s.settings.Load().DBFilename)
}

func (s *Store) recoverAtStart() bool {
	s.work.Lock()
	defer s.work.Unlock()
	if err := s.recoverData(); err != nil {
		s.giveUp(err)
		return false
	}
	s.announce(s.settings.Load())
	s.setLoading(false)
	return true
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
