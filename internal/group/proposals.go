package group

import (
	"bytes"
	"encoding/binary"
	"slices"

	"go.etcd.io/raft/v3/raftpb"
)

const (
	// While this many batches of writes are on their way, the next one grows. Likewise for confirmations.
	maxWritesInFlight        = 1
	maxConfirmationsInFlight = 1
	// maxEntriesInFlight bounds the entries that are proposed but not committed, since full batches do not wait.
	maxEntriesInFlight = 8
	// stallTimeouts is how many election timeouts a leader waits in vain for a commit, before it drops its clients.
	stallTimeouts = 20
)

// proposer takes a reign's batches through Raft. It belongs to the loop.
type proposer struct {
	*reign
	// waiting is the batches that Raft has yet to take, and sent is how much it has of the first one's large frame.
	waiting []batch
	sent    int
	flights []flight
	// entries and confirmations count the flights of each kind.
	entries, confirmations int
	stalledTicks           int
}

// flight is an entry that is not yet committed, or an empty batch that is not yet confirmed.
type flight struct {
	batch // with no number, for a part of a frame that is not the last
	// token names a confirmation, and is nil for an entry.
	token     []byte
	confirmed bool
}

// propose gives Raft what the reign has gathered. The loop has just seen that it leads in the reign's term.
func (l *loop) propose() {
	p := l.proposer
	mayWrite := p.entries < maxWritesInFlight && len(p.waiting) == 0
	p.busy.Store(!mayWrite) // before looking, so that no kick is missed
	taken, open := p.take(mayWrite, mayWrite && p.confirmations < maxConfirmationsInFlight)
	if len(taken) > 0 {
		// From here on no transaction can count on those batches, which may have left before it arrived.
		l.engine.RaiseFloor(open)
		p.waiting = append(p.waiting, taken...)
	}
	for len(p.waiting) > 0 && p.entries < maxEntriesInFlight && l.proposeNext(p) {
	}
	if p.entries >= maxWritesInFlight {
		p.busy.Store(true) // only a commit can change that, and the loop looks again after one
	}
	if l.faults.skipCommit {
		l.settle(open)
	}
}

// proposeNext reports whether Raft took the proposal. It does not during a handover.
func (l *loop) proposeNext(p *proposer) bool {
	b := p.waiting[0]
	f, data, part := flight{batch: b}, b.data, []byte(nil)
	if b.large != nil {
		if data = []byte{entryPart}; p.sent == 0 {
			data = binary.AppendUvarint([]byte{entryFirstPart}, uint64(len(b.large)))
		}
		part = b.large[p.sent:min(p.sent+entryBytes, len(b.large))]
		if data = append(data, part...); p.sent+len(part) < len(b.large) {
			f.batch = batch{}
		}
	}
	if data == nil {
		f.token, f.confirmed = appendNumbers(nil, p.term, uint64(b.number)), l.faults.skipConfirmation
		l.raft.ReadIndex(f.token)
		p.confirmations++
	} else if l.raft.Propose(data) == nil {
		p.entries++
	} else {
		return false
	}
	p.flights, p.sent = append(p.flights, f), p.sent+len(part)
	if f.number != 0 {
		p.waiting, p.sent = slices.Delete(p.waiting, 0, 1), 0
	}
	l.land(p)
	return true
}

// noteCommitted settles a reign's batches. Only it proposes entries with data in its term, so they come in its order.
func (l *loop) noteCommitted(p *proposer, entries []raftpb.Entry) {
	freed, position := 0, int64(0)
	for _, e := range entries {
		if e.Type != raftpb.EntryNormal || len(e.Data) == 0 {
			continue
		}
		// The entry was proposed after the empty batches before it, so it confirms them too.
		i := slices.IndexFunc(p.flights, func(f flight) bool { return f.token == nil })
		f := p.flights[i]
		p.flights, p.entries, p.confirmations = slices.Delete(p.flights, 0, i+1), p.entries-1, p.confirmations-i
		freed, position, p.stalledTicks = freed+f.bytes, max(position, f.number), 0
		if f.done != nil {
			f.done(e.Index)
		}
	}
	p.change(func() { p.uncommitted, p.committed = p.uncommitted-freed, entries[len(entries)-1].Index })
	l.settle(position)
	l.land(p)
}

func (l *loop) noteConfirmed(p *proposer, token []byte) {
	for i := range p.flights {
		if f := &p.flights[i]; bytes.Equal(f.token, token) {
			f.confirmed = true
		}
	}
	l.land(p)
}

// land settles the confirmed batches that follow no uncommitted entry.
func (l *loop) land(p *proposer) {
	for len(p.flights) > 0 && p.flights[0].confirmed {
		l.settle(p.flights[0].number)
		p.flights, p.confirmations, p.stalledTicks = slices.Delete(p.flights, 0, 1), p.confirmations-1, 0
	}
}

// stalled is called at each tick. Followers whose disks are full or hung answer heartbeats, so Raft would wait for ever.
func (p *proposer) stalled() bool {
	if len(p.flights) > 0 {
		p.stalledTicks++
	}
	return p.stalledTicks > stallTimeouts*electionTicks
}
