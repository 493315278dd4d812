package command

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

const (
	// A doubling of time has 1<<latencyStepBits buckets, so a bucket's ends are at most 6% apart.
	latencyStepBits = 4
	// Anything longer than 1<<latencyBits nanoseconds, which is 69 seconds, counts as that.
	latencyBits = 36
)

// latencies counts calls by how long they took, on a logarithmic scale.
type latencies [(latencyBits - latencyStepBits + 1) << latencyStepBits]int64

func (l *latencies) add(calls int, each time.Duration) {
	nanos := uint64(min(max(each, 1), 1<<latencyBits-1))
	shift := max(bits.Len64(nanos)-latencyStepBits-1, 0)
	l[shift<<latencyStepBits+int(nanos>>shift)] += int64(calls)
}

// longestIn returns the longest time that a bucket counts.
func longestIn(bucket int) time.Duration {
	shift := max(bucket>>latencyStepBits-1, 0)
	return time.Duration(bucket-shift<<latencyStepBits+1)<<shift - 1
}

func (l *latencies) merge(other *latencies) {
	for bucket, calls := range other {
		l[bucket] += calls
	}
}

// percentile returns a time that percent of the calls did not exceed.
func (l *latencies) percentile(percent float64) time.Duration {
	var total int64
	for _, calls := range l {
		total += calls
	}
	rank := max(int64(math.Round(percent/100*float64(total))), 1)
	for bucket, calls := range l {
		if rank -= calls; rank <= 0 {
			return longestIn(bucket)
		}
	}
	return 0
}

// latencyTotals returns the latencies of each command, by id. Those that were never timed have nil.
func (in *Instance) latencyTotals() []*latencies {
	totals := make([]*latencies, len(in.table.all))
	for _, x := range in.executors {
		x.meter.mu.Lock()
		for id, s := range x.meter.stats {
			if s.latencies == nil {
				continue
			}
			if totals[id] == nil {
				totals[id] = new(latencies)
			}
			totals[id].merge(s.latencies)
		}
		x.meter.mu.Unlock()
	}
	return totals
}

func (r *infoReport) latencyStats() {
	settings := r.in.config.Current()
	if !settings.LatencyTracking {
		return
	}
	fields := make([]string, len(settings.LatencyPercentiles))
	for id, l := range r.in.latencyTotals() {
		if l == nil {
			continue
		}
		for i, percent := range settings.LatencyPercentiles {
			micros := inUnits(l.percentile(percent), time.Microsecond)
			fields[i] = "p" + strconv.FormatFloat(percent, 'f', -1, 64) + "=" + strconv.FormatFloat(micros, 'f', 3, 64)
		}
		r.field("latency_percentiles_usec_"+r.in.table.all[id].Name, strings.Join(fields, ","))
	}
}
