package persist

import (
	"errors"
	"io/fs"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
)

// reloadRetry is the pause before the disk is read again, after it could not be.
const reloadRetry = 200 * time.Millisecond

// Reload replaces the data with what a restart would load, after a snapshot if save is set.
func (s *Store) Reload(save bool) error {
	s.takeWork(purpose.isCompaction)
	defer s.work.Unlock()
	if !s.loaded || s.stopping {
		return errStopped
	}
	s.setLoading(true)
	if save {
		if err := s.snapshot(snapshotRequest{purpose: forSave}); err != nil {
			s.setLoading(false)
			return err
		}
	}
	return s.reload()
}

// mendFault goes back to what the disk is known to have.
func (s *Store) mendFault(cause error) {
	s.Logger.Error("The journal has failed. Dropping the clients that wait for it, and loading the data again", "error", cause)
	s.setLoading(true)
	_ = s.reload() // it has stopped the server if it must
}

// reload follows setLoading.
func (s *Store) reload() error {
	s.Host.Discarding()
	s.unload()
	for logged := false; ; s.empty() {
		err := s.recoverData()
		if err == nil {
			break
		}
		if _, unreadable := errors.AsType[*fs.PathError](err); !unreadable || s.ctx.Err() != nil {
			s.giveUp(err)
			return err
		}
		if !logged {
			logged = true
			s.Logger.Error("Cannot load the data, and will keep trying", "error", err)
		}
		time.Sleep(reloadRetry)
	}
	s.setLoading(false)
	return nil
}

// unload empties the memory, and stops the journal.
func (s *Store) unload() {
	s.change(func() { s.loaded = false })
	s.empty()
	if j := s.journal; j != nil && s.closeJournal() != nil {
		// The sooner this is recorded the better: what follows the cut was never acknowledged.
		_ = s.dir.tidy()
		s.Host.DropAfter(j.Synced())
	}
	s.Host.Settle(s.end)
}

func (s *Store) empty() {
	s.Engine.Alone(func(tx *engine.Tx) { s.detach(tx, nil) })
	s.Host.NewReplayer().Empty()
}
