package speed

import (
	"bytes"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
)

const (
	bitmapBytes = 12_500_000
	// There are enough bitmaps not to fit in a cache.
	bitmapCount = 8
)

var bigBitmaps = holding(fmt.Sprintf("SET key:{key} {data:%d}", bitmapBytes), bitmapCount, 0)

// A bulkWorkload is a workload that memory's speed limits.
type bulkWorkload struct {
	workload
	// bitmaps is how many one command reads or writes.
	bitmaps int
	// yardstick does the same kind of thing to a buffer as simply as can be, touching each byte once.
	yardstick func(buffer []byte)
}

var bulkWorkloads = []bulkWorkload{
	{workload{"bitcount", bigBitmaps, "BITCOUNT key:{key}", rig.Few, noZeros}, 1, readAll},
	{workload{"bitop", bigBitmaps, "BITOP AND both key:{key} key:{rand}", rig.Few, noZeros}, 3, copyHalf},
}

func readAll(buffer []byte)  { _ = bytes.IndexByte(buffer, 0) } // assembly, so the call is never dropped
func copyHalf(buffer []byte) { copy(buffer, buffer[len(buffer)/2:]) }

func bandwidthGroup() rig.Group {
	g := rig.Group{Name: "bandwidth"}
	table := g.Table("GB read and written per server CPU second, on bitmaps of 12.5 MB (share of one core's bandwidth)", report.Number, report.Higher)
	for _, w := range bulkWorkloads {
		g.Add(w.name, func(r *rig.Rig) error {
			if err := r.Hold(w.setup); err != nil {
				return err
			}
			samples, err := r.FlatOut(w.trial())
			if err != nil {
				return err
			}
			machine := bandwidth(w.yardstick)
			table.Add(fmt.Sprintf("%s, of %s GB/s", w.name, report.Number(machine)), r.Row(func(i int) report.Cell {
				rate := report.Median(samples[i], rig.Sample.PerCPUSecond) * float64(w.bitmaps*bitmapBytes) / 1e9
				return report.Cell{Value: rate, Note: report.Percent(rate / machine)}
			}))
			return nil
		})
	}
	return g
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
