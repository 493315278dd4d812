package group

import (
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"
)

// hungDiskTimeouts is how many election timeouts a sync may take before the node counts as unfit to lead.
const hungDiskTimeouts = 10

func (l *loop) tick() {
	l.raft.Tick()
	l.noteStatus()
	l.storage.dropIdlePages()
	if l.leaderlessTicks++; l.status.Lead != raft.None {
		l.leaderlessTicks, l.campaignIn = 0, 0
	}
	if len(l.unsynced) > 0 {
		l.unsyncedTicks++
	}
	if l.campaignIn--; l.campaignIn == 0 || l.status.Lead == raft.None && l.isOnlyVoter() {
		_ = l.raft.Campaign() // a node that may not is left as it was
	}
	if l.proposer != nil && l.proposer.stalled() {
		l.logger.Error("No majority stores the writes, though it answers. Look at the other nodes' disks")
		l.endReign()
	}
	if l.leads() {
		l.tendMembers()
	}
}

func (l *loop) isOnlyVoter() bool {
	return l.status.RaftState == raft.StateFollower && slices.Equal(l.view().roster.confState().Voters, []uint64{l.id})
}

func (l *loop) diskTroubled() bool {
	return l.diskFull() || l.unsyncedTicks > hungDiskTimeouts*electionTicks
}

// unfit reports whether the node would make a poor leader.
func (l *loop) unfit() bool { return l.diskTroubled() || l.loading.Load() || l.stopping.Load() }

// noteHangUp hears that a node's connection has ended. If that was the leader, it has most likely been killed, and
// waiting for the election timeout would be wasted. A false alarm is harmless: the other nodes refuse the pre-vote.
func (l *loop) noteHangUp(peer uint64) {
	if peer != l.status.Lead {
		return
	}
	_ = l.raft.ForgetLeader() // it cannot fail
	// The nodes take turns, so as not to split the vote.
	l.campaignIn = 1
	for _, id := range l.view().roster.confState().Voters {
		if id != peer && id < l.id {
			l.campaignIn += 2
		}
	}
}

// progress returns what the leader knows of each node's log.
func (l *loop) progress() map[uint64]tracker.Progress {
	all := map[uint64]tracker.Progress{}
	l.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) { all[id] = p })
	return all
}

// successor returns the other voter that is furthest along and at or past an index, or 0.
func (l *loop) successor(index uint64) (best uint64) {
	for id, p := range l.progress() {
		if id != l.id && !p.IsLearner && p.Match >= index && l.transport.reaches(id) {
			best, index = id, p.Match
		}
	}
	return best
}
