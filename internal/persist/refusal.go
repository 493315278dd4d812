package persist

import (
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/journal"
)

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
