package group

import (
	"fmt"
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
	// notices is the messages that only tell of a commit. Under load the next entries do that too, at once.
	notices []raftpb.Message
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
			l.sendNotices()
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
