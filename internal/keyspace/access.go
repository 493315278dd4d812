package keyspace

import "math/rand/v2"

// Tracking is what the 21 access bits of every record say. After a change they mean little until a key is next used.
type Tracking uint8

// The ways of tracking.
const (
	// LastUse is the second of the last read or write.
	LastUse Tracking = iota
	// LastChange is the second of the last change.
	LastChange
	// Reuse is 19 bits of LastUse, under a count of up to three uses that eviction wears down.
	Reuse
	// Frequency is 13 bits of the minute of the last use, under Redis's logarithmic counter.
	Frequency
)

const (
	accessBits = 32 - accessShift
	secondBits = 19
	maxUses    = 3
	minuteBits = 13

	// A new key's frequency is above zero, so that it outlasts those that have gone unused.
	newFrequency = 5
	maxFrequency = 255
)

// Access is a record's access bits.
type Access uint32

// Access returns the record's access bits.
func (r Record) Access() Access { return Access(*r.header() >> accessShift) }

// SetAccess keeps as many low bits as there is room for. It leaves the cache line clean when it can.
func (r Record) SetAccess(a Access) {
	if header := *r.header()&(1<<accessShift-1) | uint32(a)<<accessShift; header != *r.header() {
		*r.header() = header
	}
}

// Tracker reads and updates access bits. Times are Unix seconds.
type Tracker struct {
	Tracking Tracking
	// LogFactor and DecayMinutes are lfu-log-factor and lfu-decay-time.
	LogFactor, DecayMinutes uint32
}

func (t *Tracker) pack(count, now uint32) Access {
	switch t.Tracking {
	case Reuse:
		return Access(count<<secondBits | now%(1<<secondBits))
	case Frequency:
		return Access(count<<minuteBits | now/60%(1<<minuteBits))
	default:
		return Access(now)
	}
}

// New returns the bits of a key that was made some seconds ago, and not used since.
func (t *Tracker) New(now uint32, idle int) Access {
	if t.Tracking == Frequency {
		return t.pack(newFrequency, now)
	}
	return t.pack(0, now-uint32(min(idle, int(t.period()/2))))
}

// WithFrequency returns the bits of a key with a given counter. Tracking must be Frequency.
func (t *Tracker) WithFrequency(now uint32, frequency uint8) Access {
	return t.pack(uint32(frequency), now)
}

// Used returns the bits after a read or a write.
func (t *Tracker) Used(a Access, now uint32) Access {
	switch t.Tracking {
	case LastChange:
		return a
	case Reuse:
		return t.pack(min(t.Count(a, now)+1, maxUses), now)
	case Frequency:
		count := t.Count(a, now)
		odds := uint64(max(count, newFrequency)-newFrequency)*uint64(t.LogFactor) + 1
		if count < maxFrequency && rand.Uint64N(odds) == 0 {
			count++
		}
		return t.pack(count, now)
	default:
		return Access(now)
	}
}

// Replaced returns the bits after the key is given a new value, for which the lookup has counted.
func (t *Tracker) Replaced(a Access, now uint32) Access { return t.pack(t.Count(a, now), now) }

// Count returns the uses or the frequency, and 0 if neither is tracked.
func (t *Tracker) Count(a Access, now uint32) uint32 {
	switch t.Tracking {
	case Reuse:
		return uint32(a >> secondBits)
	case Frequency:
		count, minutes := uint32(a>>minuteBits), t.Idle(a, now)/60
		if t.DecayMinutes == 0 || minutes < t.DecayMinutes {
			return count
		}
		return count - min(count, minutes/t.DecayMinutes)
	default:
		return 0
	}
}

// period is the seconds after which a time wraps, unless Tracking is Frequency.
func (t *Tracker) period() uint32 {
	if t.Tracking == Reuse {
		return 1 << secondBits
	}
	return 1 << accessBits
}

// Idle returns the seconds since the time that is tracked, which wraps.
func (t *Tracker) Idle(a Access, now uint32) uint32 {
	if t.Tracking == Frequency {
		return (now/60 - uint32(a)) % (1 << minuteBits) * 60
	}
	return (now - uint32(a)) & (t.period() - 1)
}

// Worth ranks a key for eviction: by its count, and then by how lately it was used. Decay alone does not bring a key
// that was used again down among those that were not: that takes Worn.
func (t *Tracker) Worth(a Access, now uint32) uint32 {
	count := t.Count(a, now)
	if t.Tracking == Frequency && a>>minuteBits > newFrequency {
		count = max(count, newFrequency+1)
	}
	return count<<accessBits | (1<<accessBits - 1 - t.Idle(a, now))
}

// IsReused reports whether a Worth is that of a key which has been used again.
func (t *Tracker) IsReused(worth uint32) bool {
	if t.Tracking == Frequency {
		return worth>>accessBits > newFrequency
	}
	return worth>>accessBits > 0
}

// Worn returns the bits of a key that is a step nearer to counting as never used again.
func (t *Tracker) Worn(a Access, now uint32) Access {
	switch count := t.Count(a, now); {
	case t.Tracking == Reuse && count > 0:
		return a - 1<<secondBits
	case t.Tracking == Frequency && count <= newFrequency && a>>minuteBits > newFrequency:
		return t.pack(count, now)
	default:
		return a
	}
}
