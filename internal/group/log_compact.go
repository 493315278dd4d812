package group

import (
	"errors"
	"slices"

	"github.com/sorreldb/sorrel/internal/vfs"
)

var errOvertaken = errors.New("a later snapshot has been installed meanwhile")

// compact makes a file of the node's own data, as of a committed entry, the snapshot that the log follows.
func (l *raftLog) compact(number, index uint64, bytes int64) error {
	l.compacting.Lock()
	defer l.compacting.Unlock()
	l.mu.Lock()
	if index < l.snapshot.Index {
		l.mu.Unlock()
		l.dir.removeSnapshot(number)
		return errOvertaken
	}
	obsolete := l.findRoster(index)
	s := &snapshotMeta{number, index, l.places[index-l.base].term, bytes, *l.rosters[obsolete]}
	position := l.write(logged{state: l.state}) // the vote outlives the records that are given up
	if index < l.last() {
		position = l.places[index+1-l.base].start
	}
	l.mu.Unlock()
	return l.follow(s, position, func(*manifest) {}, func() {
		l.snapshot, l.rosters = s, slices.Clone(l.rosters[obsolete:])
		l.forget(0)
		l.places = slices.Clone(l.places)
	})
}

// install replaces the whole log with a snapshot. Nothing may be appended meanwhile. also joins the manifest's change.
func (l *raftLog) install(s *snapshotMeta, also func(*manifest)) error {
	l.compacting.Lock()
	defer l.compacting.Unlock()
	l.mu.Lock()
	position := l.write(logged{state: l.state})
	l.mu.Unlock()
	return l.follow(s, position, also, func() { l.reset(s) })
}

// follow records a snapshot and the position after it, has adopt change memory to match, and gives up what came before.
func (l *raftLog) follow(s *snapshotMeta, position int64, also func(*manifest), adopt func()) error {
	old := l.dir.current().Snapshot.Number
	if err := l.journal.Sync(l.journal.End()); err != nil {
		return err
	}
	err := l.dir.update(func(m *manifest) {
		m.Snapshot, m.Position = *s, position
		also(m)
	})
	if err != nil {
		return err
	}
	l.trimming.Lock()
	l.mu.Lock()
	adopt()
	l.mu.Unlock()
	l.dir.removeSnapshot(old)
	l.trimming.Unlock()
	_ = l.journal.Trim(position) // after a failure the segments stay, until the next snapshot
	return nil
}

// openSnapshot returns the present snapshot and its file, which stays readable if another replaces it.
func (l *raftLog) openSnapshot() (*snapshotMeta, vfs.File, error) {
	l.trimming.RLock()
	defer l.trimming.RUnlock()
	s := l.view().snapshot
	f, err := l.dir.files.Open(l.dir.snapshotPath(s.Number))
	return s, f, err
}

// export gives the snapshot its second name.
func (l *raftLog) export() error {
	l.compacting.Lock()
	defer l.compacting.Unlock()
	return l.dir.export()
}

// bytesSinceSnapshot returns how much a restart would read after the snapshot.
func (l *raftLog) bytesSinceSnapshot() int64 { return l.journal.End() - l.dir.current().Position }
