package group

import (
	"encoding/json"
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

// deliver takes one of Raft's messages to the disk, the applier or another node.
func (l *loop) deliver(m raftpb.Message) {
	switch m.To {
	case raft.LocalAppendThread:
		l.store(m)
	case raft.LocalApplyThread:
		l.commit(m)
	case l.id:
		_ = l.raft.Step(m) // its own are never refused
	default:
		if m.Type == raftpb.MsgApp {
			l.notices = slices.DeleteFunc(l.notices, func(notice raftpb.Message) bool { return notice.To == m.To })
		}
		if m.Type == raftpb.MsgApp && len(m.Entries) == 0 {
			l.notices = append(l.notices, m)
		} else if m.Type != raftpb.MsgPreVote || !l.unfit() || l.leaderlessTicks >= unfitTimeouts*electionTicks {
			l.send(m)
		}
	}
}

func (l *loop) sendNotices() {
	for _, m := range l.notices {
		l.send(m)
	}
	l.notices = l.notices[:0]
}

func (l *loop) send(m raftpb.Message) {
	if l.transport.send(m) {
		return
	}
	if l.raft.ReportUnreachable(m.To); m.Type == raftpb.MsgSnap {
		l.raft.ReportSnapshot(m.To, raft.SnapshotFailure)
	}
}

func (l *loop) store(m raftpb.Message) {
	state := raftpb.HardState{Term: m.Term, Vote: m.Vote, Commit: m.Commit}
	if m.Snapshot != nil {
		l.log.append(state, nil)
		if err := l.install(m.Snapshot); err != nil {
			l.fail(fmt.Errorf("installing the leader's snapshot: %w", err))
			return
		}
	}
	end := l.log.append(state, m.Entries)
	if len(m.Responses) > 0 {
		l.unsynced = append(l.unsynced, afterSync{end, m.Responses})
	}
	if end > l.log.journal.Synced() {
		l.log.journal.Kick()
	}
}

func (l *loop) install(s *raftpb.Snapshot) error {
	meta := new(snapshotMeta)
	if err := json.Unmarshal(s.Data, meta); err != nil {
		return err
	}
	meta.Number, l.received = l.received, 0
	if err := l.log.install(meta, func(*manifest) {}); err != nil {
		return err
	}
	l.logger.Info("Installed the leader's snapshot", "index", meta.Index, "bytes", meta.Bytes)
	l.noteRoster()
	return nil
}

func (l *loop) releaseSynced() {
	synced := l.log.journal.Synced()
	for len(l.unsynced) > 0 && l.unsynced[0].position <= synced {
		messages := l.unsynced[0].messages
		l.unsynced, l.unsyncedTicks = slices.Delete(l.unsynced, 0, 1), 0
		for _, m := range messages {
			l.deliver(m)
		}
	}
}

// commit takes committed entries as far as the loop is concerned. Their frames are for the applier.
func (l *loop) commit(m raftpb.Message) {
	if err := l.log.commit(m.Entries); err != nil {
		l.fail(err)
		return
	}
	if slices.ContainsFunc(m.Entries, concernsRoster) {
		l.noteRoster()
	}
	if l.proposer != nil {
		l.noteCommitted(l.proposer, m.Entries)
	} else {
		l.wakeApplier.Ring()
	}
	for _, e := range m.Entries {
		if e.Type == raftpb.EntryConfChange {
			var change raftpb.ConfChange
			_ = change.Unmarshal(e.Data) // the roster has done the same
			l.raft.ApplyConfChange(change)
		}
	}
	for _, response := range m.Responses {
		l.deliver(response)
	}
}

func (l *loop) noteRoster() {
	r := l.log.view().roster
	l.transport.learnMembers(r)
	l.change(func(v *view) { v.roster = r })
}
