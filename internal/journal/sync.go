package journal

import (
	"cmp"
	"slices"
	"time"
)

type syncWaiter struct {
	position int64
	done     func(error)
}

// WhenSynced has the stream synced up to a position, whatever the policy. It then calls done, which must not wait,
// with nil or with the failure that prevented it. The call may come before it returns.
func (j *Journal) WhenSynced(position int64, done func(error)) {
	j.mu.Lock()
	position = min(position, j.end)
	synced, failure := position <= j.Synced(), j.failure
	if !synced && failure == nil {
		i, _ := slices.BinarySearchFunc(j.waiters, position+1, func(w syncWaiter, p int64) int { return cmp.Compare(w.position, p) })
		j.waiters = slices.Insert(j.waiters, i, syncWaiter{position, done})
	}
	j.mu.Unlock()
	switch {
	case synced:
		done(nil)
	case failure != nil:
		done(failure)
	default:
		j.wakeWriter.ring()
	}
}

// Sync waits until the stream is synced up to a position.
func (j *Journal) Sync(position int64) error {
	outcome := make(chan error, 1)
	j.WhenSynced(position, func(err error) { outcome <- err })
	return <-outcome
}

// syncInBackground does the syncs that the writer does not wait for.
func (j *Journal) syncInBackground() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-j.stopping:
			return
		case <-j.wakeSyncer:
			if Policy(j.policy.Load()) != Always {
				j.sync()
			}
		case <-ticker.C:
			if Policy(j.policy.Load()) == EverySecond {
				j.sync()
			}
			j.idle.Store(true)
			j.wakeWriter.ring()
		}
	}
}

// sync makes durable what the writer has finished, or fails the journal.
func (j *Journal) sync() {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	j.mu.Lock()
	target, full, current := j.written, j.space.unsynced, j.space.current
	pointless := j.failure != nil || target == j.Synced() && len(full) == 0
	j.mu.Unlock()
	if pointless {
		return
	}
	began := time.Now()
	for _, s := range full {
		if err := s.file.Sync(); err != nil {
			j.fail(err)
			return
		}
	}
	if err := current.file.Sync(); err != nil {
		j.fail(err)
		return
	}
	j.options.Syncs.add(began)

	j.mu.Lock()
	j.space.unsynced = j.space.unsynced[len(full):]
	j.synced.Store(target)
	j.review()
	count := 0
	for count < len(j.waiters) && j.waiters[count].position <= target {
		count++
	}
	served := j.waiters[:count]
	j.waiters = j.waiters[count:]
	j.mu.Unlock()

	j.settle(target)
	for _, w := range served {
		w.done(nil)
	}
	for _, s := range full {
		_ = s.file.Close() // it is synced
	}
}

// settle raises Settled.
func (j *Journal) settle(position int64) {
	j.mu.Lock()
	raised := j.failure == nil && position > j.Settled()
	if raised {
		j.settled.Store(position)
	}
	j.mu.Unlock()
	if raised {
		j.options.Progress(position)
	}
}
