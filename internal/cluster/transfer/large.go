package transfer

import (
	"context"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/list"
	"github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// large sends one key as many small commands, at the receiver's pace.
type large struct {
	engine.Item
	ctx    context.Context
	outbox *outbox
	err    error

	out    batch
	bufs   hash.Buffers
	digits []byte
	// elements has the arguments that are gathered for a command named adder.
	adder    string
	elements resp.Writer
	gathered int
}

// reading is an item as a value.Body.
type reading struct{ item *engine.Item }

func (r reading) Bytes() []byte     { return r.item.Body }
func (r reading) Env() *value.Env   { return r.item.Env }
func (r reading) Resize(int) []byte { panic("transfer: a value changed while it was being sent") }

func (l *large) send() error {
	switch body := (reading{&l.Item}); l.Kind {
	case keyspace.List:
		l.list(body)
	case keyspace.Set:
		l.set()
	case keyspace.SortedSet:
		l.sortedSet(body)
	case keyspace.Hash:
		l.hash(body)
	case keyspace.Stream:
		l.stream()
	default:
		l.text()
	}
	if l.addElements(); l.ExpireAt != keyspace.NoExpiry {
		l.out.command("PEXPIREAT", l.Key, 1)
		l.out.BulkInt(l.ExpireAt)
	}
	l.post()
	return l.err
}

// goOn posts the commands if there are enough, and reports whether all is well.
func (l *large) goOn() bool {
	if len(l.out.Buf) >= commandBytes {
		l.post()
	}
	return l.err == nil
}

func (l *large) post() {
	if l.err == nil {
		l.err = l.outbox.awaitRoom(l.ctx, walk)
	}
	if l.err == nil {
		l.err = l.out.post(l.outbox, walk)
	}
}

// element gathers the arguments of one element, and reports whether all is well.
func (l *large) element(args ...[]byte) bool {
	for _, arg := range args {
		l.elements.Bulk(arg)
	}
	if l.gathered += len(args); l.gathered >= elementsPerCommand*len(args) || len(l.elements.Buf) >= commandBytes {
		l.addElements()
	}
	return l.goOn()
}

func (l *large) addElements() {
	if l.gathered > 0 {
		l.out.command(l.adder, l.Key, l.gathered)
		l.out.Buf = append(l.out.Buf, l.elements.Buf...)
		l.elements.Buf, l.gathered = l.elements.Buf[:0], 0
	}
}

// text sends a string from its end, so that the receiver finds room for it once.
func (l *large) text() {
	if len(l.Body) <= commandBytes { // it is the key's name that is large
		l.out.command("SET", l.Key, 1)
		l.out.Bulk(l.Body)
		return
	}
	for end := len(l.Body); end > 0 && l.goOn(); end -= commandBytes {
		start := max(end-commandBytes, 0)
		l.out.command("SETRANGE", l.Key, 2)
		l.out.BulkInt(int64(start))
		l.out.Bulk(l.Body[start:end])
	}
}

func (l *large) list(body reading) {
	all := list.Open(body, 0)
	l.adder = "RPUSH"
	for r, left := all.Read(list.Front, 0), all.Len(); left > 0 && l.element(r.Next(&l.bufs.Text)); {
		left--
	}
}

func (l *large) set() {
	s := set.Open(l.Env, l.Body)
	l.adder = "SADD"
	s.EachPlace(func(at set.Place) bool { return l.element(s.Member(at, &l.bufs.Text)) })
}

func (l *large) sortedSet(body reading) {
	var members zset.Iterator
	z := zset.Open(body)
	members.Start(&z, zset.Span{Count: z.Len()}, false)
	l.adder = "ZADD"
	for member, more := members.Next(); more; member, more = members.Next() {
		if l.digits = number.AppendFloat(l.digits[:0], members.Score()); !l.element(l.digits, member) {
			return
		}
	}
}

func (l *large) hash(body reading) {
	h := hash.Open(body)
	l.adder = "HSET"
	for f := range h.Fields(&l.bufs) {
		if f.Deadline == hash.NoDeadline {
			l.element(f.Name, f.Text)
		} else {
			l.out.command("HSETEX", l.Key, 6)
			l.out.words("PXAT")
			l.out.BulkInt(f.Deadline)
			l.out.words("FIELDS", "1")
			l.out.Bulk(f.Name)
			l.out.Bulk(f.Text)
		}
		if !l.goOn() {
			return
		}
	}
}
