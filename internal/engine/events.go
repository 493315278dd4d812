package engine

// Event is one change to one key, or to a whole database.
type Event struct {
	// DB is -1 for all of them.
	DB int
	// Key is nil if the database has been flushed or swapped, and empty but not nil for the empty name.
	Key []byte
	// Name is that of the keyspace event, or "" if the change has none.
	Name string
	// Aside is set for a change that leaves what clients watch and cache as it was.
	Aside bool
}

// Listener hears of events as each transaction ends, in order, while its keys are still locked and after its effects
// have reached the journal. It is called from many goroutines, must not wait, and must copy what it keeps.
type Listener interface {
	// Heard takes an event, the position that news of it must wait for, and the transaction's Origin.
	Heard(event Event, position, origin int64)
}

// Listen sets the listener, or none if l is nil. Events cost nothing while there is none.
func (e *Engine) Listen(l Listener) {
	if l == nil {
		e.listener.Store(nil)
	} else {
		e.listener.Store(&l)
	}
}

// news is what a transaction has to tell when it ends.
type news struct {
	items []newsItem
	names []byte // the memory of the events' keys
}

// newsItem is a function to call, or else an event.
type newsItem struct {
	call  func(position int64)
	event Event
}

const maxKeptNews = 1024

// AfterCommit has f called when the transaction ends, in its place among the events, under the Listener's rules.
// The handler can no longer be abandoned.
func (tx *Tx) AfterCommit(f func(position int64)) {
	tx.news.items = append(tx.news.items, newsItem{call: f})
}

func (n *news) add(event Event) {
	if event.Key != nil {
		at := len(n.names)
		n.names = append(append(n.names, event.Key...), 0) // the extra byte keeps an empty name from being nil
		event.Key = n.names[at : len(n.names)-1]
	}
	n.items = append(n.items, newsItem{event: event})
}

func (tx *Tx) tellNews() {
	n, listener := &tx.news, tx.engine.listener.Load()
	for i := range n.items {
		if item := &n.items[i]; item.call != nil {
			item.call(tx.position)
		} else if listener != nil {
			(*listener).Heard(item.event, tx.position, tx.Origin)
		}
	}
	clear(n.items)
	if n.items, n.names = n.items[:0], n.names[:0]; cap(n.items) > maxKeptNews || cap(n.names) > ShortBytes {
		*n = news{}
	}
}
