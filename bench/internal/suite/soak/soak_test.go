package soak

import (
	"errors"
	"slices"
	"testing"
)

func TestDriftIsASteadyRiseAndNotASpike(t *testing.T) {
	flat := slices.Repeat([]interval{{100e6, 200e6, 40, 1e6, 5e6}}, intervals)
	spiked, leaking := slices.Clone(flat), slices.Clone(flat)
	spiked[0].resident, spiked[intervals-1].p99 = 50e6, 500e6
	for i := range leaking {
		leaking[i].resident += float64(i) * 3e6
	}
	if err := errors.Join(drift(flat), drift(spiked)); err != nil {
		t.Error(err)
	}
	if err := drift(leaking); err == nil || err.Error() != "resident memory went from 109 MB to 121 MB" {
		t.Errorf("a leak gave %v", err)
	}
}
