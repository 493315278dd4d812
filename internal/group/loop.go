package group

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

const (
	electionTicks = 10
	// What the leader may have sent to one follower without an answer.
	maxInflightMessages = 256
	maxInflightBytes    = 8 << 20
	// unfitTimeouts is how many election timeouts a node that cannot serve leaves the election to others.
	unfitTimeouts = 4
)

// loop drives Raft. Other goroutines reach it through Node.inLoop.
type loop struct {
	*Node
	raft    *raft.RawNode
	storage *storage
	status  raft.BasicStatus
	ticker  *time.Ticker
	// proposer is nil between reigns.
	proposer *proposer
	// unsynced is the messages that may go out only once the journal is synced.
	unsynced []afterSync
	// received is the file of the snapshot that Raft is being offered, or 0.
	received uint64

	leaderTicks, leaderlessTicks, unsyncedTicks int
	// campaignIn counts the ticks until a campaign that does not wait for the election timeout.
	campaignIn int
	// committedAtTick is what a learner must have in order to count as caught up.
	committedAtTick uint64
	// changeAt is the entry of the last change of members that the node proposed.
	changeAt struct{ term, index uint64 }
}

type afterSync struct {
	position int64
	messages []raftpb.Message
}

func newLoop(n *Node) (*loop, error) {
	l := &loop{Node: n, storage: &storage{raftLog: n.log, node: n}}
	var err error
	l.raft, err = raft.NewRawNode(&raft.Config{
		ID: n.id, Storage: l.storage, Applied: n.log.view().committed, Logger: raftLogger{n.logger},
		ElectionTick: electionTicks, HeartbeatTick: 1, PreVote: true, CheckQuorum: true, StepDownOnRemoval: true,
		MaxSizePerMsg: entryBytes, MaxInflightMsgs: maxInflightMessages, MaxInflightBytes: maxInflightBytes,
		MaxCommittedSizePerReady: maxUncommittedBytes, AsyncStorageWrites: true, DisableProposalForwarding: true,
	})
	return l, err
}

func (l *loop) run() {
	l.ticker = time.NewTicker(l.electionTimeout / electionTicks)
	defer l.ticker.Stop()
	defer l.endReign()
	for l.ctx.Err() == nil {
		l.advance()
		select {
		case <-l.ctx.Done():
		case <-l.wake:
		case <-l.ticker.C:
			l.tick()
		case call := <-l.calls:
			call(l)
		case m := <-l.inbox:
			l.step(m)
			for range len(l.inbox) {
				l.step(<-l.inbox)
			}
		}
	}
}

// advance does all that Raft has for the node to do.
func (l *loop) advance() {
	for l.ctx.Err() == nil {
		l.releaseSynced()
		if l.noteStatus(); l.proposer != nil {
			l.propose()
		}
		if !l.raft.HasReady() {
			return
		}
		ready := l.raft.Ready()
		for _, m := range ready.Messages {
			l.deliver(m)
		}
		for _, read := range ready.ReadStates {
			if l.proposer != nil {
				l.noteConfirmed(l.proposer, read.RequestCtx)
			}
		}
	}
}

func (l *loop) leads() bool { return l.status.RaftState == raft.StateLeader }

// noteStatus is the fence: it comes between Raft's last step and any proposal or settling.
func (l *loop) noteStatus() {
	old := l.status
	l.status = l.raft.BasicStatus()
	if l.proposer != nil && (!l.leads() || l.status.Term != l.proposer.term) {
		l.endReign()
	}
	if old.Lead != l.status.Lead || old.Term != l.status.Term {
		l.change(func(v *view) { v.leader, v.term = l.status.Lead, l.status.Term })
	}
}

func (l *loop) endReign() {
	if p := l.proposer; p != nil {
		l.proposer = nil
		p.change(func() { close(p.over) })
		l.change(func(v *view) { v.reign = nil })
	}
}

func (l *loop) step(m raftpb.Message) {
	switch {
	case m.Type == raftpb.MsgApp && len(m.Entries) > 0 && l.diskFull():
		// What room is left is for votes. The leader sends the entries again.
	case m.Type == raftpb.MsgTimeoutNow && l.unfit():
	case m.Type == raftpb.MsgHeartbeat && m.Term >= l.status.Term && m.Commit > l.log.view().last:
		l.fail(fmt.Errorf("%s has lost entries that this node had stored, as if it came from a backup. %s", l.dir.path, rejoinAdvice))
	default:
		_ = l.raft.Step(m) // it refuses only what comes from a stranger
	}
}

func (l *loop) deliver(m raftpb.Message) {
	switch m.To {
	case raft.LocalAppendThread:
		l.store(m)
	case raft.LocalApplyThread:
		l.commit(m)
	case l.id:
		_ = l.raft.Step(m) // its own are never refused
	default:
		if m.Type == raftpb.MsgPreVote && l.unfit() && l.leaderlessTicks < unfitTimeouts*electionTicks {
			return
		}
		if !l.transport.send(m) {
			l.noteUndelivered(m)
		}
	}
}

func (l *loop) noteUndelivered(m raftpb.Message) {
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
		l.wakeApplier.ring()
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

// beginReign starts one if the node leads, and its data has the whole log, which ends in its own term.
func (l *loop) beginReign(applied uint64, firstPosition int64) *reign {
	now := l.log.view()
	if !l.leads() || applied != now.last || now.lastTerm != l.status.Term || now.roster.Founders > 0 {
		return nil
	}
	r := &reign{
		term: l.status.Term, committed: applied, open: batch{number: firstPosition},
		disk: l.log.journal, wake: l.wake, over: make(chan struct{}),
	}
	l.proposer = &proposer{reign: r}
	l.change(func(v *view) { v.reign = r })
	return r
}
