package stats

import (
	"math"
	"math/bits"
	"time"
)

const (
	// A doubling of time has 1<<stepBits buckets, so a bucket's ends are at most 6% apart.
	stepBits = 4
	// Anything longer than 1<<longestBits nanoseconds, which is 69 seconds, counts as that.
	longestBits = 36
)

// Histogram counts calls by how long they took, on a logarithmic scale.
type Histogram [(longestBits - stepBits + 1) << stepBits]int64

func (h *Histogram) add(calls int, each time.Duration) {
	nanos := uint64(min(max(each, 1), 1<<longestBits-1))
	shift := max(bits.Len64(nanos)-stepBits-1, 0)
	h[shift<<stepBits+int(nanos>>shift)] += int64(calls)
}

// longestIn returns the longest time that a bucket counts.
func longestIn(bucket int) time.Duration {
	shift := max(bucket>>stepBits-1, 0)
	return time.Duration(bucket-shift<<stepBits+1)<<shift - 1
}

func (h *Histogram) merge(other *Histogram) {
	for bucket, calls := range other {
		h[bucket] += calls
	}
}

// Percentile returns a time that percent of the calls did not exceed.
func (h *Histogram) Percentile(percent float64) time.Duration {
	var total int64
	for _, calls := range h {
		total += calls
	}
	rank := max(int64(math.Round(percent/100*float64(total))), 1)
	for bucket, calls := range h {
		if rank -= calls; rank <= 0 {
			return longestIn(bucket)
		}
	}
	return 0
}

// Step is a bound, and the number of calls that took no longer.
type Step struct{ Micros, Calls int64 }

// Steps returns the calls that took up to each power of two of nanoseconds, where that adds any.
func (h *Histogram) Steps() (steps []Step) {
	const first = 1024 * time.Nanosecond
	bound, calls := first, int64(0)
	for bucket, n := range h {
		for longestIn(bucket) >= bound {
			bound *= 2
		}
		if calls += n; n == 0 {
			continue
		}
		// Redis's bounds are the upper ends of its own buckets, which are 1/128 wide.
		if micros := (bound + bound/128 - 1).Microseconds(); len(steps) == 0 || steps[len(steps)-1].Micros != micros {
			steps = append(steps, Step{Micros: micros})
		}
		steps[len(steps)-1].Calls = calls
	}
	return steps
}
