package group

import (
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/config"
)

// errNotYet is the answer to a request that has been set going, or cannot be just now. It is to be made again.
var errNotYet = errors.New("the group has not done it yet")

// tendMembers is the leader's work at each tick.
func (l *loop) tendMembers() {
	progress := l.progress()
	l.stored.Store(&progress)
	for _, m := range l.view().roster.Members {
		if p := progress[m.ID]; m.Learner && p.Match > 0 && p.Match >= l.committedAtTick && l.transport.reaches(m.ID) {
			m.Learner = false
			l.changeMember(raftpb.ConfChangeAddNode, m)
			break
		}
	}
	now := l.log.view()
	l.committedAtTick = now.committed
	// A node with all the log has room for it, as far as anyone can tell.
	if l.diskTroubled() && l.status.LeadTransferee == 0 && l.leaderTicks > unfitTimeouts*electionTicks {
		if next := l.successor(now.last); next != 0 {
			l.leaderTicks = 0
			l.raft.TransferLeader(next)
		}
	}
	l.leaderTicks++
}

// changeMember proposes a change, unless the last may still be under way. The roster shows whether it took place.
func (l *loop) changeMember(kind raftpb.ConfChangeType, m Member) {
	now := l.log.view()
	if l.changeAt.term == l.status.Term && l.changeAt.index > now.committed {
		return
	}
	if l.raft.ProposeConfChange(raftpb.ConfChange{Type: kind, NodeID: m.ID, Context: toJSON(m)}) == nil {
		l.changeAt.term, l.changeAt.index = l.status.Term, now.last+1
	}
}

// admit has the roster list a node as it describes itself.
func (l *loop) admit(m Member) error {
	r := l.view().roster
	old, known := r.member(m.ID)
	m.Learner = old.Learner || !known
	predecessor, replaces := r.find(func(other Member) bool { return other.Address == m.Address && other.ID != m.ID })
	switch {
	case m == old:
		return nil
	case slices.Contains(r.Former, m.ID):
		return errors.New("it has been removed from the group")
	case replaces && l.transport.reaches(predecessor.ID):
		return fmt.Errorf("another node answers at %s", m.Address)
	case replaces:
		// The node at that address has lost its directory.
		if err := l.expel(predecessor); err != nil {
			return err
		}
	case known:
		l.changeMember(raftpb.ConfChangeUpdateNode, m)
	case len(r.Members) >= config.MaxGroupNodes:
		return fmt.Errorf("the group has %d nodes already", len(r.Members))
	default:
		l.changeMember(raftpb.ConfChangeAddLearnerNode, m)
	}
	return errNotYet
}

// expel removes a member, unless that would stop the group.
func (l *loop) expel(m Member) error {
	if m.ID == l.id {
		return errors.New(`it leads the group; run "sorrel group handover" first`)
	}
	voters, alive := 0, 0
	for _, id := range l.view().roster.confState().Voters {
		if id == m.ID {
			continue
		}
		if voters++; id == l.id || l.transport.reaches(id) {
			alive++
		}
	}
	if alive <= voters/2 {
		return fmt.Errorf("only %d of the other %d voters can be reached, which is no majority", alive, voters)
	}
	l.changeMember(raftpb.ConfChangeRemoveNode, m)
	return errNotYet
}
