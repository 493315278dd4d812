package engine

import "github.com/sorreldb/sorrel/internal/keyspace"

// Order is which keys are evicted first.
type Order uint8

// The orders. The last three go by the access bits.
const (
	Nothing Order = iota
	Random
	SoonestExpiry
	LeastRecentlyUsed
	LeastRecentlyChanged
	LeastFrequentlyUsed
)

// Policy is which keys are evicted.
type Policy struct {
	Order Order
	// Volatile spares the keys that have no expiry time.
	Volatile bool
}

// Limit is how much memory a server may use, and what happens then.
type Limit struct {
	// Bytes is 0 for no limit.
	Bytes int
	// FatalBytes is about where the system would end the process, or 0. One large write may pass Bytes, but not this.
	FatalBytes int
	Policy     Policy
	// Samples is how many keys are looked at for each that is evicted.
	Samples int
	// LogFactor and DecayMinutes are as in keyspace.Tracker.
	LogFactor, DecayMinutes int

	tracker keyspace.Tracker
}

// SetLimit takes effect at once for writers, and soon for the janitor.
func (e *Engine) SetLimit(l Limit) {
	e.reassess(func(a *account) {
		l.tracker = keyspace.Tracker{LogFactor: uint32(l.LogFactor), DecayMinutes: uint32(l.DecayMinutes)}
		switch old := a.limit.Load(); {
		case l.Policy.Order == LeastFrequentlyUsed:
			l.tracker.Tracking = keyspace.Frequency
		case l.Policy.Order == LeastRecentlyChanged:
			l.tracker.Tracking = keyspace.LastChange
		// Going back would read the counts as days of idleness.
		case l.Policy.Order == LeastRecentlyUsed || old != nil && old.tracker.Tracking == keyspace.Reuse:
			l.tracker.Tracking = keyspace.Reuse
		}
		a.limit.Store(&l)
		a.forgetLows()
	})
}

// Limit returns what SetLimit was last given.
func (e *Engine) Limit() Limit { return *e.account.limit.Load() }

// SetLoading says whether the keyspace is incomplete. The engine then evicts nothing, and serves no one by the clock.
func (e *Engine) SetLoading(loading bool) {
	e.loading.Store(loading)
	e.reassess((*account).forgetLows)
}

func (e *Engine) tracker() *keyspace.Tracker { return &e.account.limit.Load().tracker }

func (e *Entry) touch() {
	switch t := e.tx.engine.tracker(); {
	case !e.Exists() || e.tx.NoTouch:
	case e.tx.mode != Short:
		e.updateAccess(t.Used)
	case t.Tracking == keyspace.LastUse:
		e.record.SetAccess(keyspace.Access(e.tx.second()))
	default:
		e.record.SetAccess(t.Used(e.record.Access(), e.tx.second()))
	}
}

func (e *Entry) updateAccess(update func(old keyspace.Access, now uint32) keyspace.Access) {
	guard := e.tx.guard(e.key.Hash) // a snapshot may be marking the same word
	e.record.SetAccess(update(e.record.Access(), e.tx.second()))
	unguard(guard)
}

// nextAccess returns the access bits for a new record of the key.
func (e *Entry) nextAccess() keyspace.Access {
	t := e.tx.engine.tracker()
	if e.Exists() {
		return t.Replaced(e.record.Access(), e.tx.second())
	}
	return t.New(e.tx.second(), 0)
}

// TracksFrequency reports whether keys have a Frequency, in place of IdleSeconds.
func (tx *Tx) TracksFrequency() bool { return tx.engine.tracker().Tracking == keyspace.Frequency }

// IdleSeconds returns the time since the key was last used, or changed if eviction goes by that.
func (e *Entry) IdleSeconds() int {
	return int(e.tx.engine.tracker().Idle(e.record.Access(), e.tx.second()))
}

// Frequency returns the key's logarithmic count of uses.
func (e *Entry) Frequency() int {
	return int(e.tx.engine.tracker().Count(e.record.Access(), e.tx.second()))
}

// SetIdleSeconds backdates the last use of an existing key, unless frequency is tracked.
func (e *Entry) SetIdleSeconds(idle int) {
	if t := e.tx.engine.tracker(); t.Tracking != keyspace.Frequency {
		e.updateAccess(func(_ keyspace.Access, now uint32) keyspace.Access { return t.New(now, idle) })
	}
}

// SetFrequency sets the count of an existing key, if frequency is tracked.
func (e *Entry) SetFrequency(frequency uint8) {
	if t := e.tx.engine.tracker(); t.Tracking == keyspace.Frequency {
		e.updateAccess(func(_ keyspace.Access, now uint32) keyspace.Access { return t.WithFrequency(now, frequency) })
	}
}
