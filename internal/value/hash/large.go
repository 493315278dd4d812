package hash

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

const largeBodyBytes = afterForm + members.RootBytes

// fieldTable is the large form.
type fieldTable struct {
	members.Table
	heap *mem.Heap
}

// owner lets the table's time index read deadlines.
type owner struct{ members.Owner }

func (o owner) Due(entry mem.Ref) int64 { return dueAfter(tailOf(o.Env.Heap, entry).deadline()) }

func openTable(env *value.Env, body []byte) fieldTable {
	return fieldTable{members.Open(env, body[afterForm:]).WithOwner(owner{members.Owner{Env: env}}), env.Heap}
}

func (h *Hash) table() fieldTable { return openTable(h.home.Env(), h.body) }

// unpack moves a packed hash on to the large form.
func (h *Hash) unpack() {
	var (
		built     [largeBodyBytes]byte
		name, buf packed.Buffer
	)
	built[0] = byte(large)
	t := openTable(h.home.Env(), built[:])
	for at := h.first(); at < len(h.body); {
		field, next := packed.Read(h.body, at, &name)
		text, next := packed.Read(h.body, next, &buf)
		deadline := int64(NoDeadline)
		if h.form() == timed {
			deadline, next = h.deadlineAt(at)
		}
		t.Insert(t.Hash(field), t.newEntry(field, text, deadline))
		at = next
	}
	h.body = h.home.Resize(len(built))
	copy(h.body, built[:])
}

func (t fieldTable) newEntry(name, text []byte, deadline int64) mem.Ref {
	entry, block := t.NewEntry(name, tailBytes(len(text), deadline))
	putTail(block, text, deadline)
	return entry
}

func (t fieldTable) set(name, text []byte, deadline int64) (added bool) {
	hash := t.Hash(name)
	entry := t.Find(hash, name)
	if entry == 0 {
		t.Insert(hash, t.newEntry(name, text, max(deadline, NoDeadline)))
		return true
	}
	old := tailOf(t.heap, entry)
	if deadline == KeepDeadline {
		deadline = old.deadline()
	}
	if len(text) != len(old.text) || !old.suits(deadline) {
		t.Replace(hash, entry, t.newEntry(name, text, deadline))
		return false
	}
	piecewise.Copy(old.text, text)
	t.updateDeadline(hash, entry, old, deadline)
	return false
}

func (t fieldTable) setDeadline(name []byte, deadline int64) {
	hash := t.Hash(name)
	entry := t.Find(hash, name)
	if old := tailOf(t.heap, entry); old.suits(deadline) {
		t.updateDeadline(hash, entry, old, deadline)
	} else {
		t.Replace(hash, entry, t.newEntry(name, old.text, deadline))
	}
}

// updateDeadline is for an entry whose tail suits the deadline.
func (t fieldTable) updateDeadline(hash uint64, entry mem.Ref, old tail, deadline int64) {
	if was := old.deadline(); was != deadline {
		if putDeadline(old.room, deadline); dueAfter(deadline) < dueAfter(was) {
			t.MarkDue(hash, entry)
		}
	}
}

func (t fieldTable) delete(name []byte) bool {
	hash := t.Hash(name)
	entry := t.Find(hash, name)
	if entry != 0 {
		t.Delete(hash, entry)
	}
	return entry != 0
}

func (t fieldTable) prefetch(names [][]byte, stride int) {
	for range t.Hashes(names, stride) {
		return // the first batch is on its way
	}
}

// expire removes the due fields of one segment of the table.
func (t fieldTable) expire(now int64, removed func(name []byte)) {
	var room [256]mem.Ref
	for _, entry := range t.Sweep(now, room[:0]) {
		removed(t.Name(entry))
		t.Delete(t.HashOf(entry), entry)
	}
}
