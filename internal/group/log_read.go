package group

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/journal"
)

const (
	// pageBytes is how much is read from the journal at a time, for a node that is behind.
	pageBytes = 8 << 20
	// maxPages is how many of those the leader keeps.
	maxPages = 4
)

var errPageFull = errors.New("the page is full")

// remembered returns the entries from first up to end, but no more than a size after the first one. It returns none
// if the first is only on the disk.
func (l *raftLog) remembered(first, end, maxBytes uint64) ([]raftpb.Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if first <= l.base {
		return nil, raft.ErrCompacted
	}
	offset := l.firstRecent()
	if first < offset {
		return nil, nil
	}
	return slices.Clone(limited(l.recent[first-offset:end-offset], maxBytes)), nil
}

func limited(entries []raftpb.Entry, maxBytes uint64) []raftpb.Entry {
	var total uint64
	for i := range entries {
		if total += uint64(entries[i].Size()); total > maxBytes && i > 0 {
			return entries[:i:i]
		}
	}
	return slices.Clip(entries)
}

// page reads from the disk one or more entries that memory no longer has.
func (l *raftLog) page(first uint64) (entries []raftpb.Entry, err error) {
	l.trimming.RLock()
	defer l.trimming.RUnlock()
	l.mu.Lock()
	if first <= l.base {
		l.mu.Unlock()
		return nil, raft.ErrCompacted
	}
	places := l.places[first-l.base : l.firstRecent()-l.base] // committed, so they do not change
	l.mu.Unlock()

	d, total := l.dir, 0
	layout := d.current().Journal.Between(d.files, d.path, places[0].start, l.journal.Synced())
	_, err = journal.Read(d.files, d.path, layout, places[0].start, func(frame []byte, end int64) error {
		if frameStart(frame, end) != places[len(entries)].start {
			return nil // a vote, or an entry that was voided
		}
		record, err := parseLogged(bytes.Clone(frame))
		entries, total = append(entries, record.entry), total+weight(record.entry)
		if err == nil && (total >= pageBytes || len(entries) == len(places)) {
			return errPageFull
		}
		return err
	})
	if errors.Is(err, errPageFull) {
		return entries, nil
	} else if err == nil {
		err = errors.New("the journal ends before it")
	}
	return nil, fmt.Errorf("reading entry %d: %w", first+uint64(len(entries)), err)
}

// committed returns one or more committed entries, from first on.
func (l *raftLog) committed(first, last uint64) ([]raftpb.Entry, error) {
	if entries, err := l.remembered(first, last+1, pageBytes); entries != nil || err != nil {
		return entries, err
	}
	entries, err := l.page(first)
	return entries[:min(uint64(len(entries)), last+1-first)], err
}

// storage is the log as Raft reads it. Only the loop uses it.
type storage struct {
	*raftLog
	node  *Node
	pages [][]raftpb.Entry
	// paged says that the pages have been of use since the last tick.
	paged bool
}

func (s *storage) InitialState() (raftpb.HardState, raftpb.ConfState, error) {
	return s.state, s.view().roster.confState(), nil
}

func (s *storage) Entries(first, end, maxBytes uint64) ([]raftpb.Entry, error) {
	if entries, err := s.remembered(first, end, maxBytes); entries != nil || err != nil {
		return entries, err
	}
	s.paged = true
	for _, page := range s.pages {
		if offset := page[0].Index; offset <= first && first < offset+uint64(len(page)) {
			return limited(page[first-offset:min(end-offset, uint64(len(page)))], maxBytes), nil
		}
	}
	page, err := s.page(first)
	if err != nil {
		if !errors.Is(err, raft.ErrCompacted) {
			s.node.fail(err)
		}
		return nil, raft.ErrCompacted // Raft panics at any other
	}
	s.pages = append(slices.Delete(s.pages, 0, max(0, len(s.pages)+1-maxPages)), page)
	return s.Entries(first, end, maxBytes)
}

func (s *storage) dropIdlePages() {
	if !s.paged {
		s.pages = nil
	}
	s.paged = false
}

func (s *storage) Term(index uint64) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case index < s.base:
		return 0, raft.ErrCompacted
	case index > s.last():
		return 0, raft.ErrUnavailable
	}
	return s.places[index-s.base].term, nil
}

func (s *storage) LastIndex() (uint64, error) { return s.view().last, nil }

func (s *storage) FirstIndex() (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.base + 1, nil
}

// Snapshot asks for a new one if a node has joined since the last, because a node refuses one that does not name it.
func (s *storage) Snapshot() (raftpb.Snapshot, error) {
	now := s.view()
	meta := now.snapshot
	for _, m := range now.roster.Members {
		if _, named := meta.Roster.member(m.ID); !named {
			s.node.snapshots.askForNewcomer()
			return raftpb.Snapshot{}, raft.ErrSnapshotTemporarilyUnavailable
		}
	}
	return raftpb.Snapshot{
		Data: toJSON(meta), Metadata: raftpb.SnapshotMetadata{Index: meta.Index, Term: meta.Term, ConfState: meta.Roster.confState()},
	}, nil
}
