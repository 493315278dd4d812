package persist

import (
	"errors"
	"fmt"

	"github.com/sorreldb/sorrel/internal/engine"
)

// StopOptions are those of SHUTDOWN.
type StopOptions struct{ Save, NoSave, Force bool }

// PrepareStop ends the taking of writes, and takes the last snapshot if one is due. It returns an error, and the
// server goes on, if that fails and was asked for or is all that would keep the data.
func (s *Store) PrepareStop(o StopOptions) error {
	if !s.read().loaded {
		s.cancel() // half of the data must not be saved, and the disk has all of it
		return nil
	}
	if o.NoSave {
		// This must work while a script holds the gate, so it waits for nothing.
		s.change(func() { s.noLastSnapshot = true })
		return nil
	}
	s.takeWork(func(running purpose) bool { return running != forSave })
	defer s.work.Unlock()
	v := s.settings.Load()
	unjournalled := v.AppendOnly && s.ahead // the journal's first snapshot has failed, or has just been interrupted
	if s.stopping || !s.loaded || !o.Save && len(v.Save) == 0 && !unjournalled {
		return nil
	}
	s.refuse(replyStopping)
	err := s.snapshot(snapshotRequest{purpose: forSave})
	if err != nil && !o.Force && (o.Save || s.ahead) {
		s.refuse(s.refusal(v))
		return fmt.Errorf("taking the last snapshot: %w", err)
	}
	s.change(func() { s.stopping = true })
	return nil
}

// Close finishes the files, after PrepareStop unless that has been done. No command may be running.
func (s *Store) Close() (err error) {
	if !s.read().noLastSnapshot {
		err = s.PrepareStop(StopOptions{})
	}
	s.cancel()
	s.tending.Wait()
	s.work.Lock()
	defer s.work.Unlock()
	if s.journal != nil {
		s.Engine.Alone(func(tx *engine.Tx) { s.detach(tx, nil) })
		if failure := s.closeJournal(); failure != nil {
			err = errors.Join(err, fmt.Errorf("closing the journal: %w", failure))
		}
		s.recordStop()
	}
	return errors.Join(err, s.dir.close())
}
