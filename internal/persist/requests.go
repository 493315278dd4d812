package persist

import "github.com/sorreldb/sorrel/internal/vfs"

// The replies are Redis's.
const (
	replySaving       reply = "ERR Background save already in progress"
	replyRewriting    reply = "ERR Background append only file rewriting already in progress"
	replyOtherRunning reply = "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible."
)

// Save takes a snapshot. Its error is a reply.
func (s *Store) Save() error {
	if s.read().running == forBackgroundSave {
		return replySaving
	}
	s.takeWork(purpose.isCompaction)
	defer s.work.Unlock()
	if !s.loaded || s.stopping {
		return replyStopping
	}
	if err := s.snapshot(snapshotRequest{purpose: forSave}); err != nil {
		return reply("ERR Cannot take the snapshot: " + vfs.WithoutPath(err).Error())
	}
	s.reconcile()
	return nil
}

// AskSave has a snapshot taken in the background, and reports whether it must wait for another, which it does
// only if schedule is set. Its error is a reply.
func (s *Store) AskSave(schedule bool) (waits bool, err error) {
	s.change(func() {
		switch waits = s.running == forRewrite || s.running == forJournal; {
		case s.running == forBackgroundSave:
			err = replySaving
		case waits && !schedule:
			err = replyOtherRunning
		default:
			s.saveAsked = true
			s.interruptIf(forCompaction)
		}
	})
	s.wake.Ring()
	return waits, err
}

// AskRewrite is AskSave by the rules of BGREWRITEAOF.
func (s *Store) AskRewrite() (waits bool, err error) {
	s.change(func() {
		if waits = s.running == forBackgroundSave || s.running == forJournal; s.running == forRewrite {
			err = replyRewriting
		} else {
			s.rewriteAsked = true
			s.interruptIf(forCompaction)
		}
	})
	s.wake.Ring()
	return waits, err
}

// AwaitInstant waits until a snapshot that was asked for has fixed what it holds.
func (s *Store) AwaitInstant() error {
	if s.await(s.ctx, func() bool { return !s.saveAsked || s.stopping }) != nil || s.read().stopping {
		return replyStopping
	}
	return nil
}

func (s *snapshots) interruptIf(p purpose) {
	if s.running == p {
		s.interrupt()
	}
}

func (s *snapshots) interrupt() {
	if s.running != forNothing {
		s.cancelRunning()
	}
}
