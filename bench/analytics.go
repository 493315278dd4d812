package main

import (
	"bytes"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
)

const (
	bitmapBytes = 12_500_000
	// There are enough bitmaps not to fit in a cache.
	bitmapCount = 8

	// somePlace is in a region of about 66 by 100 km, where a circle of 1 km has about 47 of 100,000 points.
	somePlace = "2.{digits:6} 48.{digits:6}"
)

var (
	activeUsers    = dataset{"SETBIT key:{key} {n+1}00 1", 1, 1_000_000}
	denseSketches  = dataset{"PFADD key:{key} {elem}", 100, 10_000}
	sparseSketches = dataset{denseSketches.fill, 2_000, 500}
	places         = dataset{"GEOADD key:{key} " + somePlace + " {elem}", 1, 100_000}

	bigBitmaps = dataset{fill: fmt.Sprintf("SET key:{key} {data:%d}", bitmapBytes), keys: bitmapCount}
)

var analyticsWorkloads = []workload{
	{"setbit", activeUsers, "SETBIT key:{key} {n+1}00 {below:2}", pipelined, noNulls},
	{"pfadd", denseSketches, "PFADD key:{key} {data:10}", pipelined, noNulls},
	{"pfadd-sparse", sparseSketches, sparseSketches.fill, pipelined, noNulls},
	{"pfcount-3", denseSketches, "PFCOUNT key:{key} key:{rand} key:{rand}", pipelined, noZeros},
	{"geoadd", places, places.fill, pipelined, noNulls},
	{"geosearch", places, "GEOSEARCH key:{key} FROMLONLAT " + somePlace + " BYRADIUS 1 km", pipelined, noNulls},
	{"geosearch-nearest", places, "GEOSEARCH key:{key} FROMLONLAT " + somePlace + " BYRADIUS 1 km ASC COUNT 10 WITHDIST", pipelined, noNulls},
}

// A bulkWorkload is a workload that memory's speed limits.
type bulkWorkload struct {
	workload
	// bitmaps is how many one command reads or writes.
	bitmaps int
	// yardstick does the same kind of thing to a buffer as simply as can be, touching each byte once.
	yardstick func(buffer []byte)
}

var bulkWorkloads = []bulkWorkload{
	{workload{"bitcount", bigBitmaps, "BITCOUNT key:{key}", few, noZeros}, 1, readAll},
	{workload{"bitop", bigBitmaps, "BITOP AND both key:{key} key:{rand}", few, noZeros}, 3, copyHalf},
}

func readAll(buffer []byte)  { _ = bytes.IndexByte(buffer, 0) } // assembly, so the call is never dropped
func copyHalf(buffer []byte) { copy(buffer, buffer[len(buffer)/2:]) }

func bandwidthGroup() group {
	table := &report.Table{
		Title:  "analytics/bandwidth: GB read and written per server CPU second, on bitmaps of 12.5 MB (share of one core's bandwidth)",
		Format: report.Number, Goal: report.Higher,
	}
	g := group{tables: []*report.Table{table}}
	for _, s := range bulkWorkloads {
		g.jobs = append(g.jobs, job{"analytics/bandwidth/" + s.name, func(b *bench) error { return b.measureBandwidth(s, table) }})
	}
	return g
}

func (b *bench) measureBandwidth(s bulkWorkload, table *report.Table) error {
	if err := b.preload(s.data); err != nil {
		return err
	}
	t, err := b.newTrial(s.workload)
	if err != nil {
		return err
	}
	defer t.close()
	samples, err := t.run(b.rounds, load.Plan{Duration: b.duration})
	if err != nil {
		return err
	}
	machine := bandwidth(s.yardstick)
	table.Add(fmt.Sprintf("%s, of %s GB/s", s.name, report.Number(machine)), b.row(func(i int) report.Cell {
		rate := report.Median(samples[i], sample.perCPUSecond) * float64(s.bitmaps*bitmapBytes) / 1e9
		return report.Cell{Value: rate, Note: report.Percent(rate / machine)}
	}))
	return nil
}

// bandwidth returns the gigabytes a CPU second of a yardstick's best pass over as much memory as the bitmaps take.
func bandwidth(yardstick func([]byte)) (best float64) {
	const passes = 20
	buffer := bytes.Repeat([]byte{1}, bitmapCount*bitmapBytes)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for range passes {
		start := threadNanoseconds()
		yardstick(buffer)
		best = max(best, float64(len(buffer))/float64(threadNanoseconds()-start))
	}
	return best
}

func threadNanoseconds() int64 {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &spent) // every Linux has this clock
	return spent.Nano()
}
