package engine

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// Event is something that happened to one key or to a whole database, or a Note.
type Event struct {
	// DB is -1 for all of them.
	DB int
	// Key is nil if the database has been flushed or swapped, and empty but not nil for the empty name.
	Key []byte
	// Name is that of the keyspace event, or "" if the change has none.
	Name string
	// Subkeys are the fields that it concerns.
	Subkeys [][]byte
	// Note is what was passed to Tx.Note. Of the other fields, only Key is then set.
	Note any
	// Kind is that of the key's value, if it has one.
	Kind keyspace.Kind
	// Aside is set for an event that leaves what clients watch and cache as it was.
	Aside bool
	// Own is set for a change that the transaction's client asked for: not an expiry, or what a blocked client did.
	Own bool
}

// Interest is a set of the kinds of event that someone listens for. The others cost nothing.
type Interest uint32

// The interests.
const (
	Changes Interest = 1 << iota
	Misses           // "keymiss"
	Origins          // "new", "overwritten" and "type_changed"
	Subkeys
)

// SetInterest says which events to collect from now on.
func (e *Engine) SetInterest(i Interest) {
	if i&Changes == 0 {
		i &^= Subkeys // only a change takes them away
	}
	e.interest.Store(uint32(i))
}

func (tx *Tx) wants(i Interest) bool { return Interest(tx.engine.interest.Load())&i != 0 }

// Listener hears of a transaction's events as it ends, while its keys are still locked and after its effects have
// reached the journal. It must not wait, and must copy what it keeps.
type Listener interface {
	// Heard takes the events in order, and the position that news of them must wait for. It returns the work that it
	// has done, as for Tx.AffordBytes.
	Heard(events []Event, position int64) (work int)
	// Swamped reports whether it has so much left to pass on that work which can wait, such as a sweep, should.
	Swamped() bool
}

// Listen gives each worker its listener. It must come before any interest or Note.
func (e *Engine) Listen(listenerOf func(*Worker) Listener) {
	for _, w := range e.workers {
		w.listener = listenerOf(w)
	}
}

// news is what a transaction has to tell when it ends.
type news struct {
	events []Event
	calls  []func(position int64)
	some   bool // of either

	ofCommand int      // where the present command's events start
	trailing  []Event  // those that come after all its others
	subkeys   [][]byte // for the next change
	names     []byte   // the memory of keys and subkeys
}

const maxKeptEvents = 1024

// AfterCommit has f called when the transaction ends, after the Listener and under its rules.
// The handler can no longer be abandoned.
func (tx *Tx) AfterCommit(f func(position int64)) {
	tx.news.calls, tx.news.some = append(tx.news.calls, f), true
}

// Note passes something to the Listener in its place among the events, unless the handler is abandoned. key may be nil.
func (tx *Tx) Note(key []byte, note any) { tx.news.add(Event{Key: key, Note: note}) }

// Subkey says that the next change concerns a field.
func (tx *Tx) Subkey(name []byte) {
	if tx.wants(Subkeys) {
		tx.news.addSubkey(name)
	}
}

// Subkeys is Subkey for the first of every step names.
func (tx *Tx) Subkeys(names [][]byte, step int) {
	for i := 0; tx.wants(Subkeys) && i < len(names); i += step {
		tx.news.addSubkey(names[i])
	}
}

func (n *news) addSubkey(name []byte) { n.subkeys = append(n.subkeys, n.keep(name)) }

func (n *news) keep(name []byte) []byte {
	at := len(n.names)
	n.names = append(append(n.names, name...), 0) // the extra byte keeps an empty name from being nil
	return n.names[at : len(n.names)-1]
}

func (n *news) add(event Event) {
	if event.Key != nil {
		event.Key = n.keep(event.Key)
	}
	n.events, n.some = append(n.events, event), true
}

func (tx *Tx) noteChange(db int, key []byte, r keyspace.Record, event string, why cause) {
	n := &tx.news
	var kind keyspace.Kind
	if r.Exists() {
		kind = r.Kind()
	}
	n.add(Event{DB: db, Key: key, Name: event, Subkeys: n.subkeys, Kind: kind, Aside: why == aside, Own: why == byCommand && !tx.serving})
	n.subkeys = nil
}

// remark is an event that changes nothing by itself.
func (e *Entry) remark(event string) Event {
	return Event{DB: e.db, Key: e.key.Name, Name: event, Aside: true}
}

// NoteOverwrite comes before a value of some kind takes the place of whatever the key holds. Set calls it.
func (e *Entry) NoteOverwrite(kind keyspace.Kind) {
	if e.tx.wants(Origins) {
		e.noteOverwrite(kind, e.tx.news.add)
	}
}

func (e *Entry) noteOverwrite(kind keyspace.Kind, add func(Event)) {
	if !e.Exists() {
		return
	}
	add(e.remark("overwritten"))
	if old := e.Kind(); old != kind && (!old.IsString() || !kind.IsString()) {
		add(e.remark("type_changed"))
	}
}

// NoteArrival comes before the key is given a value that was made elsewhere, as by RENAME. Redis calls such a key new
// even if there was one, and tells of the overwriting last.
func (e *Entry) NoteArrival(kind keyspace.Kind) {
	if n := &e.tx.news; e.tx.wants(Origins) && e.Exists() {
		n.add(e.remark("new"))
		e.noteOverwrite(kind, func(event Event) { n.trailing = append(n.trailing, event) })
	}
}

func (n *news) endCommand() {
	for _, event := range n.trailing {
		n.add(event)
	}
	n.ofCommand, n.trailing = len(n.events), nil
}

// abandonCommand drops what the next attempt will tell again. Expiries stay, since they have happened.
func (n *news) abandonCommand() {
	kept := slices.DeleteFunc(n.events[n.ofCommand:], func(e Event) bool { return e.Aside || e.Note != nil })
	n.events, n.trailing = n.events[:n.ofCommand+len(kept)], nil
}

func (tx *Tx) tellNews() {
	n := &tx.news
	if tx.replaying && tx.engine.Slots() != nil {
		n.silenceHidden(tx.engine.Slots())
	}
	if len(n.events) > 0 {
		tx.spent += tx.worker.listener.Heard(n.events, tx.position)
	}
	for _, call := range n.calls {
		call(tx.position)
	}
	clear(n.events)
	clear(n.calls)
	if cap(n.events)+cap(n.calls) > maxKeptEvents || cap(n.names) > ShortBytes {
		*n = news{}
	} else {
		*n = news{events: n.events[:0], calls: n.calls[:0], names: n.names[:0]}
	}
}
