package group

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/journal"
)

// entryOverheadBytes is about what an entry in memory costs besides its data.
const entryOverheadBytes = 64

// raftLog is a node's entries, vote and snapshot. Entries are appended to a journal, in which a later one voids any
// with the same or a higher index. Memory has where each of them is, and the data of only the last few.
type raftLog struct {
	dir     *directory
	journal *journal.Journal
	syncs   journal.Tally
	// keptBytes is how much of what is committed and synced stays in memory.
	keptBytes int

	// compacting is held while the snapshot changes, and trimming is shared by those who read the journal.
	compacting sync.Mutex
	trimming   sync.RWMutex

	mu    sync.Mutex // never held across I/O
	state raftpb.HardState
	// places[0] is the entry at base, of which only the term is known. recent is the entries of the last few places.
	base        uint64
	places      []place
	recent      []raftpb.Entry
	recentBytes int
	snapshot    *snapshotMeta
	// rosters starts with the snapshot's, and has each that has been committed since.
	rosters []*roster
	scratch []byte
}

type place struct {
	term  uint64
	start int64 // in the journal
}

// open reads the directory, and starts the journal with some more options. It returns the size of any torn end.
func (l *raftLog) open(o journal.Options) (tornBytes int64, err error) {
	d := l.dir
	if err := d.open(); err != nil {
		return 0, err
	}
	reading, err := l.recover()
	if err != nil {
		return 0, err
	}
	if err := d.recordLayout(reading.Layout); err != nil {
		return 0, err
	}
	d.sweep()
	o.Files, o.Dir, o.Earlier, o.Position, o.Policy, o.Record = d.files, d.path, reading.Layout, reading.Furthest, journal.Always, d.recordLayout
	o.Syncs = &l.syncs
	l.journal, err = journal.Start(o)
	return reading.DroppedBytes, err
}

// recover reads the journal. It leaves the rosters as of the last entry that is known to be committed.
func (l *raftLog) recover() (journal.Reading, error) {
	m := l.dir.current()
	l.reset(&m.Snapshot)
	var changes []raftpb.Entry
	reading, err := journal.Read(l.dir.files, l.dir.path, m.Journal, m.Position, func(frame []byte, end int64) error {
		record, err := parseLogged(frame)
		e := record.entry
		switch {
		case err != nil:
			return err
		case e.Index == 0 && record.state.Commit > l.last():
			return fmt.Errorf("entry %d is committed, but the log ends at %d", record.state.Commit, l.last())
		case e.Index == 0:
			l.state = raftpb.HardState{Term: record.state.Term, Vote: record.state.Vote, Commit: max(l.state.Commit, record.state.Commit)}
			return nil
		case e.Index <= l.state.Commit || e.Index > l.last()+1:
			return fmt.Errorf("entry %d cannot follow entry %d", e.Index, l.last())
		}
		e.Data = bytes.Clone(e.Data)
		l.add(e, frameStart(frame, end))
		for len(changes) > 0 && changes[len(changes)-1].Index >= e.Index {
			changes = changes[:len(changes)-1]
		}
		if concernsRoster(e) {
			changes = append(changes, e)
		}
		l.state.Commit = max(l.state.Commit, record.state.Commit)
		l.forget(end)
		return nil
	})
	for i := 0; err == nil && i < len(changes) && changes[i].Index <= l.state.Commit; i++ {
		err = l.changeRoster(changes[i])
	}
	return reading, err
}

// reset leaves nothing but a snapshot, and the vote.
func (l *raftLog) reset(s *snapshotMeta) {
	first := s.Roster
	first.index = s.Index
	l.snapshot, l.rosters, l.state.Commit = s, []*roster{&first}, s.Index
	l.base, l.places, l.recent, l.recentBytes = s.Index, []place{{term: s.Term}}, nil, 0
}

func (l *raftLog) last() uint64        { return l.base + uint64(len(l.places)) - 1 }
func (l *raftLog) firstRecent() uint64 { return l.last() + 1 - uint64(len(l.recent)) }

// add voids what the entry replaces, which is uncommitted and so in memory.
func (l *raftLog) add(e raftpb.Entry, start int64) {
	if e.Index <= l.last() {
		kept := e.Index - l.firstRecent()
		for _, void := range l.recent[kept:] {
			l.recentBytes -= weight(void)
		}
		l.places, l.recent = l.places[:e.Index-l.base], slices.Delete(l.recent, int(kept), len(l.recent))
	}
	l.places, l.recent, l.recentBytes = append(l.places, place{e.Term, start}), append(l.recent, e), l.recentBytes+weight(e)
}

func weight(e raftpb.Entry) int { return cap(e.Data) + entryOverheadBytes }

// forget drops from memory the oldest entries that will not change and can be read again.
func (l *raftLog) forget(synced int64) {
	for l.recentBytes > l.keptBytes && len(l.recent) > 1 {
		e := l.recent[0]
		if e.Index > l.state.Commit || l.places[e.Index+1-l.base].start > synced {
			break
		}
		l.recent[0], l.recent, l.recentBytes = raftpb.Entry{}, l.recent[1:], l.recentBytes-weight(e)
	}
	// The entries before the snapshot serve followers that are a little behind, but only from memory.
	if base := min(l.snapshot.Index, l.firstRecent()-1); base > l.base {
		l.base, l.places = base, l.places[base-l.base:]
	}
}

func (l *raftLog) write(record logged) (start int64) {
	l.scratch = record.append(l.scratch[:0])
	return frameStart(l.scratch, l.journal.Append(l.scratch))
}

// append stores what Raft asks for, and returns the position to sync. A state that has not changed is empty.
func (l *raftLog) append(state raftpb.HardState, entries []raftpb.Entry) (end int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !raft.IsEmptyHardState(state) && (state.Term != l.state.Term || state.Vote != l.state.Vote) {
		l.state.Term, l.state.Vote = state.Term, state.Vote
		l.write(logged{state: l.state})
	}
	for _, e := range entries {
		// With the commit index in the same record, a node never has two changes of members that it has yet to apply.
		l.add(e, l.write(logged{e, raftpb.HardState{Commit: min(max(state.Commit, l.state.Commit), e.Index)}}))
	}
	return l.journal.End()
}

// commit takes the next committed entries.
func (l *raftLog) commit(entries []raftpb.Entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		if e.Index <= l.state.Commit {
			continue // a snapshot has overtaken it
		}
		if l.state.Commit = e.Index; concernsRoster(e) {
			if err := l.changeRoster(e); err != nil {
				return err
			}
			// No entry may follow to say so, and a restart would then wait for the vote of a node that is gone.
			l.write(logged{state: l.state})
			l.journal.Kick()
		}
	}
	l.forget(l.journal.Synced())
	return nil
}

func (l *raftLog) changeRoster(e raftpb.Entry) error {
	next, err := l.rosters[len(l.rosters)-1].after(e)
	if err == nil {
		l.rosters = append(l.rosters, next)
	}
	return err
}

// findRoster returns the place in rosters of the one as of a committed index.
func (l *raftLog) findRoster(index uint64) (i int) {
	for i = len(l.rosters) - 1; i > 0 && l.rosters[i].index > index; {
		i--
	}
	return i
}

func (l *raftLog) rosterAt(index uint64) *roster {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rosters[l.findRoster(index)]
}

// logView is a log at one instant.
type logView struct {
	committed, last, lastTerm uint64
	roster                    *roster
	snapshot                  *snapshotMeta
}

func (l *raftLog) view() logView {
	l.mu.Lock()
	defer l.mu.Unlock()
	return logView{l.state.Commit, l.last(), l.places[len(l.places)-1].term, l.rosters[len(l.rosters)-1], l.snapshot}
}
