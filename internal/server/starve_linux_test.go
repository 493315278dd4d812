package server_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// BenchmarkSyncBesideALoop times a goroutine that writes and syncs a file, as a journal would, on the same core
// as an idle loop and as a saturated one. Run it under "taskset -c 0"; the load goes on core 1.
func BenchmarkSyncBesideALoop(b *testing.B) {
	if runtime.NumCPU() != 1 {
		b.Skip("run this under taskset -c 0")
	}
	addr := servertest.Start(b, "io_uring", server.Options{}, "--io-loops", "1")
	_, port, _ := net.SplitHostPort(addr)
	b.Run("idle", timeSyncs)

	ctx, stop := context.WithCancel(b.Context())
	// Long MGETs cost the server more than they cost the load.
	args := []string{"-c", "1", testkit.Program(b, "redis-benchmark"), "-p", port, "-P", "32", "-n", "2000000000", "-q", "MGET"}
	load := exec.CommandContext(ctx, "taskset", append(args, slices.Repeat([]string{"k"}, 200)...)...)
	if err := load.Start(); err != nil {
		b.Fatal(err)
	}
	b.Run("saturated", timeSyncs)
	stop()
	_ = load.Wait() // it was killed
}

func timeSyncs(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(server.ProcsNeeded(1, &config.Values{})))
	file, err := os.Create(filepath.Join(b.TempDir(), "journal"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	cpu := func() time.Duration {
		var usage unix.Rusage
		_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only on bad arguments
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	var times []time.Duration
	block, cpuBefore := make([]byte, 4096), cpu()
	for b.Loop() {
		start := time.Now()
		if _, err := file.WriteAt(block, 0); err != nil {
			b.Fatal(err)
		}
		if err := unix.Fdatasync(int(file.Fd())); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
	b.ReportMetric(100*(cpu()-cpuBefore).Seconds()/b.Elapsed().Seconds(), "%busy")
}
