package stats

import (
	"math"
	"testing"
	"time"
)

func TestLatencyIsRoundedUpByASixteenthAtMost(t *testing.T) {
	for d := time.Duration(1); d < 1<<longestBits; d += d/50 + 1 {
		var l Histogram
		if l.add(1, d); l.Percentile(50) < d || l.Percentile(50) > d+d/16 {
			t.Fatalf("%v is reported as %v", d, l.Percentile(50))
		}
	}
}

func TestLatencyPercentiles(t *testing.T) {
	var l, other Histogram
	l.add(1, 0)
	l.add(499, 10)
	other.add(490, 20)
	other.add(9, 30)
	other.add(1, math.MaxInt64)
	l.merge(&other)
	for percent, want := range map[float64]time.Duration{0: 1, 50: 10, 50.1: 20, 99: 20, 99.9: 30, 100: 1<<longestBits - 1} {
		if got := l.Percentile(percent); got != want {
			t.Errorf("p%v is %v, want %v", percent, got, want)
		}
	}
}
