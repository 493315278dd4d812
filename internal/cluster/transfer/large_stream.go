package transfer

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// maxOutlinedPending is the longest pending list that is sent within its stream's outline.
const maxOutlinedPending = 4096

// stream sends an outline, with the groups and all else that no command can state, and then fills that in.
func (l *large) stream() {
	s := stream.Open(l.Env, l.Body)
	isLong := func(g stream.Group) bool { return g.PendingCount() > maxOutlinedPending }
	l.out.restore(l.Key, keyspace.NoExpiry, l.out.encoder.StreamOutline(s, isLong))
	for _, g := range s.Groups() {
		if isLong(g) {
			l.pending(g)
		}
	}
	for r := s.Range(stream.ID{}, stream.MaxID()); l.goOn() && r.Next(); {
		entry := r.Entry
		l.out.command("XADD", l.Key, 1+2*entry.Fields)
		l.id(entry.ID)
		for range entry.Fields {
			l.out.Bulk(entry.Name(&l.bufs.Name))
			l.out.Bulk(entry.Value(&l.bufs.Text))
		}
	}
	l.setState(s.State)
}

// pending gives a group's pending entries to their owners. Only an entry that exists can be claimed, and many may have
// been trimmed, so each has a stand-in for a moment.
func (l *large) pending(g stream.Group) {
	for p := range g.PendingFrom(stream.ID{}) {
		if p.Released() {
			continue
		}
		l.out.command("XADD", l.Key, 5)
		l.out.words("MAXLEN", "1")
		l.id(p.ID)
		l.out.words("", "")

		l.out.command("XCLAIM", l.Key, 10)
		l.out.Bulk(g.Name())
		l.out.Bulk(g.NameOf(g.Owner(&p)))
		l.out.words("0")
		l.id(p.ID)
		l.out.words("FORCE", "JUSTID", "TIME")
		l.out.BulkInt(p.DeliveredAt)
		l.out.words("RETRYCOUNT")
		if l.out.BulkInt(p.Deliveries); !l.goOn() {
			return
		}
	}
	l.out.command("XTRIM", l.Key, 2)
	l.out.words("MAXLEN", "0")
	l.setState(stream.State{})
}

func (l *large) setState(s stream.State) {
	l.out.command("XSETID", l.Key, 5)
	l.id(s.LastID)
	l.out.words("ENTRIESADDED")
	l.out.BulkInt(s.EntriesAdded)
	l.out.words("MAXDELETEDID")
	l.id(s.MaxDeletedID)
}

func (l *large) id(id stream.ID) {
	l.digits = id.AppendTo(l.digits[:0])
	l.out.Bulk(l.digits)
}
