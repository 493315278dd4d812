package keyspace

import "testing"

func TestIdleTimesSurviveTheClocksWrapping(t *testing.T) {
	for _, tracking := range []Tracking{LastUse, LastChange, Reuse} {
		tracker := Tracker{Tracking: tracking}
		for _, now := range []uint32{1<<secondBits - 10, 1<<accessBits - 10, 1_800_000_000} {
			a := tracker.Used(tracker.New(now, 0), now) % (1 << accessBits)
			if idle := tracker.Idle(a, now+1000); idle != 1000 {
				t.Errorf("tracking %d from second %d: idle for %d", tracking, now, idle)
			}
		}
	}
}

func TestAReusedKeyOutranksANewOneUntilItIsWorn(t *testing.T) {
	const then, now = 1_800_000_000, 1_800_003_600
	for _, tracking := range []Tracking{Reuse, Frequency} {
		tracker := Tracker{Tracking: tracking, LogFactor: 10, DecayMinutes: 1}
		reused, fresh := tracker.Used(tracker.New(then, 0), then), tracker.Worth(tracker.New(now, 0), now)
		if worth := tracker.Worth(reused, now); worth <= fresh || !tracker.IsReused(worth) || tracker.IsReused(fresh) {
			t.Errorf("tracking %d: a reused key is worth %#x, and a new one %#x", tracking, worth, fresh)
		}
		if worth := tracker.Worth(tracker.Worn(reused, now), now); worth >= fresh {
			t.Errorf("tracking %d: a worn key is worth %#x, and a new one %#x", tracking, worth, fresh)
		}
	}
}

func TestFrequencyDecaysByWholePeriods(t *testing.T) {
	const now = 1_800_000_000
	for decay, want := range map[uint32]uint32{0: 100, 1: 90, 3: 97, 11: 100} {
		tracker := Tracker{Tracking: Frequency, DecayMinutes: decay}
		if got := tracker.Count(tracker.WithFrequency(now, 100), now+600); got != want {
			t.Errorf("a step every %d minutes leaves %d after ten, want %d", decay, got, want)
		}
	}
}
