package engine

// Parked is a transaction of several commands that has found, halfway, that the rest is too much for a loop. What it
// has changed cannot be undone, so its locks have become busy marks, and it goes on elsewhere.
type Parked struct{ tx Tx }

// Park ends a Short transaction's use of its worker, between two commands. keys are those that it began with.
// The result must be passed to Worker.Resume without waiting for Engine.Admit.
func (tx *Tx) Park(keys []Key) *Parked {
	for widened := tx.withDestinations(keys); len(widened) > len(keys); widened = tx.withDestinations(keys) {
		keys = widened
	}
	p := &Parked{tx: *tx}
	later := &p.tx
	later.mode, later.marked, later.only, later.held, later.entries = Long, inShardOrder(keys), nil, shardSet{}, nil
	for _, key := range later.marked {
		tx.engine.shardOf(key.Hash).mark(key)
		if key.Write {
			later.noteReshaping(key.Hash)
			later.noteChangedShard(key.Hash)
		}
	}
	tx.engine.gate.addLong(1)
	tx.unlockShards()
	*tx = Tx{worker: tx.worker, engine: tx.engine, env: tx.env}
	return p
}

// Resume goes on with a parked transaction, in Long mode. Call release after it has ended.
func (w *Worker) Resume(p *Parked) (tx *Tx, release func()) {
	w.Leave()
	w.setLong(true)
	w.tx = p.tx
	w.tx.worker, w.tx.env = w, w.env
	return &w.tx, func() { w.engine.gate.addLong(-1) }
}
