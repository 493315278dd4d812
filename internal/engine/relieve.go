package engine

import "github.com/sorreldb/sorrel/internal/mem"

// urgeCompaction asks for holes to be given back now, and reports whether writers must wait for that.
func (j *janitor) urgeCompaction() (wait bool) {
	e := j.engine
	held := e.heap.HeldBytes()
	if wait = held > int(e.account.toleratedHeld.Load()); wait {
		j.holdingUp.Store(true)
	}
	select {
	case j.urged <- struct{}{}:
	default:
	}
	return wait
}

// relieve brings what the heap holds back towards the limit. Eviction alone cannot: it leaves holes among the values of
// one size, which are of no use to those of another.
func (c *compactor) relieve() {
	e := c.janitor.engine
	defer c.janitor.holdingUp.Store(false)
	limit := e.Limit().Bytes
	if limit == 0 {
		return
	}
	if e.isWasteful() {
		e.heap.TrimAll(nap)
	}
	walked := e.isWasteful() && (c.janitor.holdingUp.Load() || c.wait == 0 && e.heap.Stats().Reclaimable > marginsOf(limit).urgentWaste/2)
	if walked && c.walk() {
		e.heap.TrimAll(nap)
	}
	stats := e.heap.Stats()
	e.reassess(func(a *account) {
		a.rounding = stats.Active - stats.Used - stats.Reclaimable
		// What a whole walk could not free, as when large keys are busy, is not worth waiting for.
		if walked && e.heap.HeldBytes() > int(a.toleratedHeld.Load()) {
			a.lowHeld = mem.NoMark
		}
	})
	if walked && e.heap.Stats().Reclaimable > marginsOf(limit).urgentWaste {
		c.wait = 1
	}
}

// Purge frees, compacts and gives back to the system all that it can, and waits for that.
func (e *Engine) Purge() {
	done := make(chan struct{})
	select {
	case e.janitor.purges <- done:
		<-done
	case <-e.janitor.stopping:
	}
}

func (c *compactor) purge() {
	e := c.janitor.engine
	c.janitor.emptyBin(c.env)
	if e.flushCaches(); e.heap.Stats().Reclaimable > minWasteBytes {
		c.walk()
	}
	e.heap.TrimAll(nap)
}
