package journal

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

var seeds = flag.Uint64("seeds", 3, "how many histories each random test tries")

const (
	dir          = "/data"
	segmentBytes = 3 * vfs.BlockBytes
)

// rig is a journal in memory, with what its caller would keep.
type rig struct {
	*Journal
	t      *testing.T
	files  *vfs.Mem
	failed chan error

	// mu orders the recorded layout and the frames with a look at the files.
	mu       sync.Mutex
	recorded Layout
	snapshot int64
	ends     []int64
	frames   [][]byte
}

func start(t *testing.T, files *vfs.Mem, policy Policy) *rig {
	r := &rig{t: t, files: files}
	r.resume(policy, nil, 0)
	return r
}

func (r *rig) resume(policy Policy, earlier Layout, position int64) {
	r.t.Helper()
	r.failed = make(chan error, 1)
	var err error
	r.Journal, err = Start(Options{
		Files: r.files, Dir: dir, Earlier: earlier, Position: position, Policy: policy,
		MinSegmentBytes: segmentBytes, MaxSegmentBytes: segmentBytes,
		Record: r.record, Progress: func(int64) {}, Committed: func(time.Duration) {},
		Starved: func(error) {}, Failed: func(err error) { r.failed <- err },
	})
	must(r.t, err)
}

func (r *rig) record(l Layout) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recorded = l
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// add appends a frame as the engine would, unless it is refused.
func (r *rig) add(size int) (int64, error) {
	for {
		wait, err := r.Admit()
		if err != nil {
			return 0, err
		} else if wait == nil {
			break
		}
		<-wait
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	frame := bytes.Repeat([]byte{byte(len(r.frames))}, size)
	put := r.Append
	if size > 1000 {
		put = r.Adopt
	}
	end := put(frame)
	r.frames, r.ends = append(r.frames, frame), append(r.ends, end)
	r.Kick()
	return end, nil
}

func (r *rig) addSynced(size int) int64 {
	r.t.Helper()
	end, err := r.add(size)
	must(r.t, err)
	must(r.t, r.Sync(end))
	return end
}

// check reads a journal, and fails unless it holds the frames in order, at least up to a position.
func (r *rig) check(files vfs.FS, layout Layout, atLeast int64) (Reading, error) {
	next, _ := slices.BinarySearch(r.ends, r.snapshot+1)
	reached := r.snapshot
	reading, err := Read(files, dir, layout, r.snapshot, func(frame []byte, end int64) error {
		if next == len(r.ends) || end != r.ends[next] || !bytes.Equal(frame, r.frames[next]) {
			r.t.Errorf("frame %d came back wrong, ending at %d", next, end)
			return errors.New("wrong frame")
		}
		next, reached = next+1, end
		return nil
	})
	if err == nil && reached < atLeast {
		r.t.Errorf("the journal silently ends at %d, before %d", reached, atLeast)
	}
	return reading, err
}

func randomSize(random *rand.Rand) int {
	return random.IntN([]int{3, 60, 60, 60, 900, 900, 3 * segmentBytes}[random.IntN(7)])
}

func TestACrashBeforeAnyOperationLosesNothingSettled(t *testing.T) {
	for seed := range *seeds {
		policy := Policy(seed % 3)
		random, cuts := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
		r := start(t, vfs.NewMem(dir), policy)
		r.files.SetHook(func(op vfs.Op, name string) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			settled, synced := r.Settled(), r.Synced()
			if policy == Always {
				synced = settled
			}
			killed := r.files.Kill()
			reading, errKill := r.check(killed, r.recorded, settled)
			_, errCut := r.check(r.files.PowerCut(cuts), r.recorded, synced)
			// What a recovery has served must outlast a power cut too.
			_, errBoth := r.check(killed.PowerCut(nil), reading.Layout, settled)
			if err := errors.Join(errKill, errCut, errBoth); err != nil {
				t.Errorf("seed %d, before %s %s: %v", seed, op, name, err)
			}
			return nil
		})
		for range 120 {
			end, err := r.add(randomSize(random))
			must(t, err)
			if random.IntN(3) == 0 {
				must(t, r.Sync(end))
				if random.IntN(4) == 0 {
					r.mu.Lock()
					r.snapshot = end
					r.mu.Unlock()
					must(t, r.Trim(end))
				}
			}
		}
		layout, err := r.Close()
		must(t, err)
		if reading, err := r.check(r.files.PowerCut(nil), layout, r.End()); err != nil || reading.Unclean || reading.DroppedBytes > 0 {
			t.Errorf("seed %d, after a clean stop: %+v, %v", seed, reading, err)
		}
	}
}

func TestRunsFollowOneAnotherAfterTornTails(t *testing.T) {
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 3))
		r := start(t, vfs.NewMem(dir), No)
		for range 20 {
			for range random.IntN(10) {
				_, err := r.add(randomSize(random))
				must(t, err)
			}
			testkit.Eventually(t, "the writer", func() bool { return r.Settled() == r.End() })
			r.mu.Lock()
			var synced int64
			if count, _ := slices.BinarySearch(r.ends, r.Synced()+1); count > 0 {
				synced = r.ends[count-1]
			}
			files, layout := r.files.PowerCut(random), r.recorded
			r.mu.Unlock()
			_, err := r.Close()
			must(t, err)

			reading, err := r.check(files, layout, synced)
			must(t, err)
			r.files, r.ends, r.frames = files, r.ends[:reading.Frames], r.frames[:reading.Frames]
			must(t, Sweep(files, dir, reading.Layout))
			r.resume(No, reading.Layout, reading.Furthest)
		}
		_, err := r.Close()
		must(t, err)
	}
}

func TestAFailureAtAnyOperationSettlesNothingMore(t *testing.T) {
	for fault := int64(1); fault < 70; fault++ {
		r := start(t, vfs.NewMem(dir), Always)
		var count atomic.Int64
		r.files.SetHook(func(op vfs.Op, _ string) error {
			if count.Add(1) == fault {
				return syscall.EIO
			}
			return nil
		})
		for range 25 {
			if end, err := r.add(900); err != nil || r.Sync(end) != nil {
				break
			}
		}
		layout, _ := r.Close()
		for _, files := range []vfs.FS{r.files.Kill(), r.files.PowerCut(nil)} {
			reading, err := r.check(files, layout, r.Settled())
			must(t, err)
			if got := reading.Layout.Bytes(0); got != r.Synced() {
				t.Errorf("fault %d: read up to %d, but %d is synced", fault, got, r.Synced())
			}
			_, err = r.check(files, r.recorded, r.Settled())
			must(t, err)
		}
	}
}

func TestAFullDiskRefusesWritesUntilThereIsRoom(t *testing.T) {
	r := start(t, vfs.NewMem(dir), Always)
	r.files.SetCapacity(3 * segmentBytes)
	var err error
	for end := int64(0); err == nil; end, err = r.add(500) {
		must(t, r.Sync(end))
	}
	if !vfs.IsFull(err) || !strings.HasPrefix(err.Error(), "MISCONF ") {
		t.Fatalf("refused with %v", err)
	}
	r.files.SetCapacity(0)
	testkit.Eventually(t, "writes resume", func() bool { _, err := r.add(500); return err == nil })
	layout, err := r.Close()
	must(t, err)
	_, err = r.check(r.files, layout, r.End())
	must(t, err)
}

func TestAFrameThatOutgrowsTheDiskFailsTheJournal(t *testing.T) {
	r := start(t, vfs.NewMem(dir), EverySecond)
	r.files.SetCapacity(3 * segmentBytes)
	kept, _ := r.add(10)
	testkit.Eventually(t, "the writer", func() bool { return r.Settled() == kept })
	_, _ = r.add(5 * segmentBytes)
	if err := <-r.failed; !vfs.IsFull(err) {
		t.Fatal(err)
	}
	if layout, _ := r.Close(); len(layout) != 1 || layout[0].End != kept || layout[0].Last != 1 {
		t.Errorf("closed as %+v, with %d acknowledged", layout, kept)
	}
}

func TestTrimmingBoundsTheFiles(t *testing.T) {
	r := start(t, vfs.NewMem(dir), Always)
	var created atomic.Int64
	r.files.SetHook(func(op vfs.Op, _ string) error {
		if op == vfs.OpCreate {
			created.Add(1)
		}
		return nil
	})
	for range 200 {
		r.snapshot = r.addSynced(900)
		must(t, r.Trim(r.snapshot))
	}
	if used := r.files.Used(); used > 5*segmentBytes || created.Load() > 4 {
		t.Errorf("%d bytes are in use, and %d files were created", used, created.Load())
	}
	_, err := r.Close()
	must(t, err)
}

// written returns a stopped journal of several segments, with its layout as recorded before and at the stop.
func written(t *testing.T) (r *rig, open, closed Layout) {
	r = start(t, vfs.NewMem(dir), Always)
	for i := range 12 {
		r.addSynced(i * 150)
	}
	closed, err := r.Close()
	must(t, err)
	return r, r.recorded, closed
}

func edit(t *testing.T, files vfs.FS, number uint64, offset int64, change func([]byte)) {
	f, err := files.Update(segmentPath(dir, number))
	must(t, err)
	b := make([]byte, min(segmentHeaderBytes, segmentBytes-offset))
	_, err = f.ReadAt(b, offset)
	must(t, err)
	change(b)
	_, err = f.WriteAt(b, offset)
	must(t, errors.Join(err, f.Sync(), f.Close()))
}

func TestEveryFlippedByteIsReportedOrHarmless(t *testing.T) {
	r, open, closed := written(t)
	flip := func(b []byte) { b[0] ^= 0x10 }
	reported := 0
	for number := open[0].First; number <= closed[0].Last; number++ {
		for offset := range int64(segmentBytes) {
			edit(t, r.files, number, offset, flip)
			for _, layout := range []Layout{open, closed} {
				if _, err := r.check(r.files, layout, r.End()); err != nil {
					damage, ok := errors.AsType[*Damage](err)
					if reported++; !ok || damage.File != segmentPath(dir, number) || damage.Offset > offset {
						t.Fatalf("segment %d, offset %d: %v", number, offset, err)
					}
				}
			}
			edit(t, r.files, number, offset, flip)
		}
	}
	if reported < 2*int(r.End()) {
		t.Errorf("only %d flips were reported", reported)
	}
}

func TestAMissingSegmentIsReported(t *testing.T) {
	r, open, _ := written(t)
	for number := open[0].First; number <= open[0].Last; number++ {
		files := r.files.Kill()
		must(t, files.Remove(segmentPath(dir, number)))
		if _, err := r.check(files, open, r.End()); !strings.Contains(fmt.Sprint(err), segmentPath(dir, number)) {
			t.Errorf("without segment %d: %v", number, err)
		}
	}
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	r, _, closed := written(t)
	edit(t, r.files, 1, 0, func(b []byte) {
		b[8]++
		sum := checksum(0, b[:36])
		b[36], b[37], b[38], b[39] = byte(sum), byte(sum>>8), byte(sum>>16), byte(sum>>24)
	})
	if _, err := r.check(r.files, closed, 0); !strings.Contains(fmt.Sprint(err), "format version 2") {
		t.Error(err)
	}
}

func TestSurveyFindsTheRuns(t *testing.T) {
	r, _, closed := written(t)
	must(t, Sweep(r.files, dir, closed))
	r.resume(Always, closed, r.End()+100)
	r.addSynced(5)
	_, err := r.Close()
	must(t, err)
	layout, err := Survey(r.files, dir, 0)
	must(t, err)
	_, err = r.check(r.files, layout, r.End())
	must(t, err)
}

// FuzzRead reads a segment with any payload in a valid batch, and any bytes after it.
func FuzzRead(f *testing.F) {
	f.Add([]byte("\x01a\x00\x05ab"), []byte("rest"), uint8(0))
	f.Fuzz(func(t *testing.T, payload, rest []byte, after uint8) {
		header := segmentHeader{1, 7, int64(firstBatchOffset + batchHeaderBytes + len(payload) + len(rest))}
		data := slices.Concat(make([]byte, firstBatchOffset+batchHeaderBytes), payload, rest)
		header.put(data)
		batchHeader{length: len(payload), payloadSum: checksum(header.seed(), payload)}.put(data[firstBatchOffset:], header.seed())
		files := vfs.NewMem(dir)
		file, _ := files.Create(segmentPath(dir, 1))
		_, _ = file.WriteAt(data, 0)
		_, _ = Read(files, dir, Layout{{First: 1, Last: 1, Salt: 7, Open: true}}, int64(after), func(frame []byte, end int64) error {
			if !bytes.HasSuffix(payload[:end], frame) {
				t.Errorf("%q does not end at %d", frame, end)
			}
			return nil
		})
	})
}
