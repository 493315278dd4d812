package image_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	must(rand.NewChaCha8([32]byte{seed}).Read(b))
	return b
}

// manyChunks returns a server with enough small keys to fill several chunks, and two values that each need their own.
func manyChunks(t *testing.T) (s sorrel, keys int) {
	s, keys = startSorrel(t), 30_000
	pairs, fields := []string{"MSET"}, []string{"HSET", "wide"}
	for i := range keys {
		pairs = append(pairs, "key:"+strconv.Itoa(i), fmt.Sprintf("%016x", rand.Uint64()))
		fields = append(fields, pairs[len(pairs)-2:]...)
	}
	s.Do(pairs...)
	s.Do(fields...)
	s.Do("SET", "long", string(noise(1, 3<<20)))
	return s, keys + 2
}

func TestSnapshotKeepsEverything(t *testing.T) {
	s, keys := manyChunks(t)
	facts := image.Facts{Aux: map[string]string{"position": "12345", "": "\x00"}, Libraries: []string{library}}
	data, written := s.save(t, facts)
	loaded, read := load(t, data)
	for _, info := range []image.Info{written, read, must(image.Describe(bytes.NewReader(data), int64(len(data))))} {
		if !maps.Equal(info.Aux, facts.Aux) || !slices.Equal(info.Libraries, facts.Libraries) ||
			info.Keys != keys || info.Bytes != int64(len(data)) || info.Version != rdb.BaseVersion || !info.Chunked {
			t.Errorf("got %+v", info)
		}
	}
	redis, _ := startPeer(t, testkit.Redis, map[string]string{"dump.rdb": string(data)})
	all := append([]string{"MGET", "long"}, s.Do("KEYS", "key:*").Strings()...)
	for _, read := range [][]string{all, append([]string{"HMGET", "wide"}, all[2:]...), {"DBSIZE"}} {
		if want := s.Do(read...).Raw; loaded.Do(read...).Raw != want || redis.Do(read...).Raw != want {
			t.Errorf("%s differs", read[0])
		}
	}
}

func TestSmallValuesKeepTheirFormAndOrder(t *testing.T) {
	s := startSorrel(t)
	fill(t, s.Client, 12, 200)
	data, _ := s.save(t, image.Facts{})
	loaded, _ := load(t, data)
	s.Do("SELECT", "0")
	for _, key := range s.Do("KEYS", "*").Strings() {
		form := s.Do("OBJECT", "ENCODING", key).Text
		if form == "listpackex" || form == "listpack" || form == "intset" {
			if got := loaded.Do("OBJECT", "ENCODING", key).Text; got != form {
				t.Errorf("%s was a %s, and is a %s", key, form, got)
			}
			for _, read := range []string{"HGETALL", "SMEMBERS"} {
				if got, want := loaded.Do(read, key), s.Do(read, key); got.Raw != want.Raw {
					t.Errorf("%s %s = %s, want %s", read, key, got, want)
				}
			}
		}
	}
}

func TestEveryFlipAndCutIsRefused(t *testing.T) {
	s := startSorrel(t)
	for _, command := range []string{
		"SET a 1 PXAT 4000000000000", "RPUSH l a b", "SADD s a b", "ZADD z 1 a", "HSETEX h EX 1000 FIELDS 1 a b", "XADD x 1 a b",
	} {
		s.Do(strings.Fields(command)...)
	}
	data, _ := s.save(t, image.Facts{Aux: map[string]string{"position": "1"}, Libraries: []string{"source"}})
	o := options()
	for at := range data {
		if _, err := check(t, data[:at], o); err == nil {
			t.Errorf("the first %d bytes passed", at)
		}
		for _, flip := range []byte{1, 2, 4, 8, 16, 32, 64, 128, data[at], ^data[at]} {
			data[at] ^= flip
			if _, err := check(t, data, o); err == nil && flip != 0 {
				t.Errorf("byte %d of %d passed with %#x flipped", at, len(data), flip)
			}
			data[at] ^= flip
		}
	}
	if _, err := check(t, append(data, 0), o); err == nil {
		t.Error("a byte past the end passed")
	}
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	data, _ := startSorrel(t).save(t, image.Facts{})
	data = bytes.Replace(data, []byte("sorrel-format\x011"), []byte("sorrel-format\x0212"), 1)
	if _, err := check(t, data, options()); err == nil || !strings.Contains(err.Error(), "format 12") {
		t.Errorf("got %v", err)
	}
}

func TestDamageCostsOnlyItsChunk(t *testing.T) {
	s, keys := manyChunks(t)
	sound, _ := s.save(t, image.Facts{Aux: map[string]string{"position": "1"}})
	long := bytes.Index(sound, noise(1, 32))
	for name, c := range map[string]struct{ at, mostLost int }{
		"header":      {7, 0},
		"marker":      {bytes.Index(sound, []byte("sorrel-chunk")) + 14, keys / 2},
		"small value": {bytes.Index(sound, []byte("key:777")), keys / 2},
		"long value":  {long + 2<<20, 1},
		"end":         {len(sound) - 20, 0},
	} {
		data := bytes.Clone(sound)
		data[c.at]++
		if _, err := check(t, data, options()); !errors.As(err, new(*rdb.Error)) {
			t.Errorf("%s: got %v", name, err)
		}
		o, reports := options(), 0
		o.Skipped = func(*rdb.Error) { reports++ }
		info, err := check(t, data, o)
		if lost := keys - info.Keys; err != nil || reports != 1 || lost > c.mostLost || lost < min(c.mostLost, 1) || info.Aux["position"] != "1" {
			t.Errorf("%s: lost %d keys with %d reports, and %v", name, lost, reports, err)
		}
	}
}

func TestLoadReportsProgressAndCanBeStopped(t *testing.T) {
	s, keys := manyChunks(t)
	data, _ := s.save(t, image.Facts{})
	o := options()
	var seen []int
	o.Progress = func(_ int64, keys int) { seen = append(seen, keys) }
	if must(check(t, data, o)); len(seen) < 4 || !slices.IsSorted(seen) || seen[len(seen)-1] != keys {
		t.Errorf("progress went %v", seen)
	}
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(int64, int) { cancel() }
	if _, err := image.Load(ctx, startSorrel(t).engine, bytes.NewReader(data), int64(len(data)), o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func snapshotOf(items ...engine.Item) []byte {
	var file memFile
	w := image.NewWriter(&file, image.WriterOptions{Lanes: 1, KeepIdle: true})
	for _, item := range items {
		w.Save(0, item)
	}
	must(w.Finish(image.Facts{}))
	return file.data
}

func TestLoadKeepsExpiredKeysUntilExpiryResumes(t *testing.T) {
	s, _ := load(t, snapshotOf(engine.Item{Key: []byte("old"), ExpireAt: 1}, engine.Item{Key: []byte("idle"), IdleSeconds: 5000}))
	if keys, idle := s.Do("DBSIZE").Int(), s.Do("OBJECT", "IDLETIME", "idle").Int(); keys != 2 || idle < 5000 || idle > 6000 {
		t.Errorf("%d keys, and one idle for %d s", keys, idle)
	}
	s.engine.PauseExpiry(false)
	testkit.Eventually(t, "the old key goes", func() bool { return s.Do("DBSIZE").Int() == 1 })
}

func TestLoadRefusesWhatTheEngineCannotTake(t *testing.T) {
	for want, data := range map[string][]byte{
		`the key "k" twice`: snapshotOf(engine.Item{Key: []byte("k")}, engine.Item{Key: []byte("k")}),
		"set databases":     snapshotOf(engine.Item{DB: 16}),
	} {
		_, err := image.Load(t.Context(), startSorrel(t).engine, bytes.NewReader(data), int64(len(data)), options())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSlowDiskCongestsButALargeValueDoesNot(t *testing.T) {
	var (
		disk, largeRange sync.Mutex
		begun            = make(chan struct{})
		begin            = sync.OnceFunc(func() { close(begun) })
		saving           sync.WaitGroup
	)
	const largeBytes = 1 << 20
	file := &memFile{before: func(offset int64) error {
		gate := &disk
		if begin(); offset < largeBytes {
			gate = &largeRange
		}
		gate.Lock()
		defer gate.Unlock()
		return nil
	}}
	w := image.NewWriter(file, image.WriterOptions{Lanes: 1})
	largeRange.Lock()
	saving.Go(func() { w.SaveLarge(engine.Item{Key: []byte("large"), Body: noise(1, largeBytes)}) })
	<-begun
	disk.Lock()
	keys := 0
	for body := noise(2, 100_000); w.Congested() == nil; keys++ {
		w.Save(0, engine.Item{Key: []byte(strconv.Itoa(keys)), Body: body})
	}
	wait := w.Congested()
	disk.Unlock()
	<-wait // while the large value is still being written
	largeRange.Unlock()
	saving.Wait()
	must(w.Finish(image.Facts{}))
	if info := must(check(t, file.data, options())); info.Keys != keys+1 || keys > 100 {
		t.Errorf("read %d keys of %d", info.Keys, keys+1)
	}
}

func TestEveryFailedWriteIsReported(t *testing.T) {
	s, _ := manyChunks(t)
	full := errors.New("disk full")
	for n, failed := 0, true; failed; n++ {
		var mu sync.Mutex
		left := n
		_, err := saveTo(t, s.engine, &memFile{before: func(int64) error {
			mu.Lock()
			defer mu.Unlock()
			if left--; left == -1 {
				return full
			}
			return nil
		}}, image.Facts{})
		if failed = left < 0; failed != errors.Is(err, full) {
			t.Fatalf("with write %d failing, got %v", n, err)
		}
	}
}
