package engine

// What a script's transaction needs, since it can go on without end.

// Announced returns the work that the transaction's commands have announced so far, in bytes.
func (tx *Tx) Announced() int { return tx.spent }

// PendingBytes estimates the memory that the transaction holds until it ends.
func (tx *Tx) PendingBytes() int {
	const itemBytes = 128 // with room for its list to grow
	return len(tx.frame.data) + len(tx.relayed.data) + len(tx.news.names) + itemBytes*(len(tx.news.events)+len(tx.news.calls)+len(tx.ready))
}

// Forsake keeps the half-done work of a transaction that runs alone from being told or stored. It cannot be undone in
// memory, so this is for an engine that is about to close: it has no journal from now on, and its snapshots fail.
func (tx *Tx) Forsake() {
	tx.frame, tx.news, tx.ready = Frame{}, news{}, nil
	tx.SetJournal(nil)
	tx.SetTap(nil)
	tx.engine.forsaken = true
}
