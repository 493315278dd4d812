package engine

import (
	"math"
	"sync"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// Never is the ReadyAt of a key that has to change before it can serve a waiter.
const Never = math.MaxInt64

// alarms holds the times at which the janitor is to look at some queues, though no command has changed their keys.
// Its lock is taken last.
type alarms struct {
	mu sync.Mutex
	at map[*queue]int64
}

// set keeps the earlier of two times. The queue's shard must be locked.
func (a *alarms) set(q *queue, at int64) {
	if at == Never {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.at == nil {
		a.at = map[*queue]int64{}
	}
	if old, ok := a.at[q]; !ok || at < old {
		a.at[q], q.alarms = at, a
	}
}

// cancelAlarm needs the queue's shard locked.
func (q *queue) cancelAlarm() {
	if a := q.alarms; a != nil {
		a.mu.Lock()
		delete(a.at, q)
		a.mu.Unlock()
		q.alarms = nil
	}
}

func (a *alarms) due(now int64) (queues []*queue) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for q, at := range a.at {
		if at <= now {
			queues = append(queues, q)
		}
	}
	return queues
}

// ringAlarms serves the queues that are due. One stays due while its key is busy, or while the write that serving it
// can be is not allowed.
func (j *janitor) ringAlarms() {
	for _, q := range j.engine.alarms.due(j.engine.clock().UnixMilli()) {
		j.step(q.db, []Key{q.key}, func(tx *Tx) {
			if !j.engine.loading.Load() && !j.engine.frozen.Load() && !j.engine.isFrozen(keyspace.PartIDOf(q.key.Hash)) && tx.MayWrite() {
				tx.markReady(q)
				tx.serveReady()
			}
		})
	}
}
