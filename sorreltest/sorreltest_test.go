package sorreltest_test

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/sorreltest"
)

var starts = flag.Int("starts", 200, "how many servers TestStartsLeakNothing starts and closes")

func TestTimePassesOnlyOnRequest(t *testing.T) {
	server, other := sorreltest.Start(t), sorreltest.Start(t)
	c := testkit.Dial(t, server.Addr())
	c.Do("SET", "k", "v", "EX", "60")
	other.Advance(time.Hour)
	server.Advance(59 * time.Second)
	if left := c.Do("PTTL", "k").Int(); left != 1000 {
		t.Errorf("%d ms are left", left)
	}
	server.Advance(2 * time.Second)
	testkit.Eventually(t, "the key is swept up", func() bool { return c.Do("DBSIZE").Int() == 0 })
	if now := c.Do("TIME").Items[0].Int(); now != server.Now().Unix() {
		t.Errorf("TIME is %d, and Now %v", now, server.Now())
	}
}

// shortTest is a test that ends when told to.
type shortTest struct {
	testing.TB
	cleanups []func()
}

func (t *shortTest) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *shortTest) end() {
	for _, f := range t.cleanups {
		f()
	}
}

// holdings is what the process holds. Without /proc, its files and mapped bytes are 0.
type holdings struct{ goroutines, files, heapBytes, mappedBytes int }

func measure() holdings {
	runtime.GC()
	runtime.GC() // the first only demotes what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, _ := os.ReadDir("/proc/self/fd")
	statm, _ := os.ReadFile("/proc/self/statm")
	size, _, _ := strings.Cut(string(statm), " ")
	pages, _ := strconv.Atoi(size)
	return holdings{runtime.NumGoroutine(), len(files), int(stats.HeapAlloc), pages * os.Getpagesize()}
}

func TestStartsLeakNothing(t *testing.T) {
	use := func() {
		test := &shortTest{TB: t}
		defer test.end()
		server := sorreltest.Start(test)
		testkit.Dial(test, server.Addr()).Do("EVAL", "return redis.call('set', 'k', 'v', 'ex', 60)", "0")
		// These are left for Close.
		_, dialErr := server.Dial(t.Context(), "", "")
		if _, err := server.Subscribe(t.Context(), "news"); err != nil || dialErr != nil {
			t.Fatal(err, dialErr)
		}
	}
	use()
	before := measure()
	for range *starts {
		use()
	}
	testkit.Eventually(t, "the goroutines end", func() bool { return runtime.NumGoroutine() <= before.goroutines })
	after := measure()
	t.Logf("before: %+v, after: %+v", before, after)
	// One server holds more of either than this allows for the runtime's own growth.
	if after.files > before.files || after.heapBytes > before.heapBytes+256<<10 || after.mappedBytes > before.mappedBytes+1<<30 {
		t.Error("something has leaked")
	}
}

func BenchmarkStartAndClose(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		test := &shortTest{TB: b}
		sorreltest.Start(test)
		test.end()
	}
}
