package image_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// sorrel is a server with no persistence of its own, and a client of it.
type sorrel struct {
	*testkit.Client
	server *server.Server
	engine *engine.Engine
	addr   string
}

func startSorrel(t testing.TB) sorrel {
	srv := servertest.New(t, "net", server.Options{}, "--save", "", "--appendonly", "no")
	addr := servertest.Serve(t, srv)
	return sorrel{testkit.Dial(t, addr), srv, srv.Engine(), addr}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func options() image.LoadOptions {
	return image.LoadOptions{Limits: rdb.LimitsOf(must(config.Load(nil, nil)).Current()), Workers: 3}
}

// memFile is a file in memory. before, if it is set, may delay or refuse a write.
type memFile struct {
	mu     sync.Mutex
	data   []byte
	before func(offset int64) error
}

func (f *memFile) WriteAt(data []byte, offset int64) (int, error) {
	if f.before != nil {
		if err := f.before(offset); err != nil {
			return 0, err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.data = append(f.data, make([]byte, max(int(offset)+len(data)-len(f.data), 0))...)
	return copy(f.data[offset:], data), nil
}

func saveTo(t testing.TB, e *engine.Engine, file io.WriterAt, facts image.Facts) (image.Info, error) {
	w := image.NewWriter(file, image.WriterOptions{Lanes: e.Lanes(), Compress: true})
	if err := e.Snapshot(t.Context(), w, func(*engine.Tx) {}); err != nil {
		t.Error(err)
	}
	return w.Finish(facts)
}

func (s sorrel) save(t testing.TB, facts image.Facts) ([]byte, image.Info) {
	var file memFile
	info := must(saveTo(t, s.engine, &file, facts))
	return file.data, info
}

func load(t testing.TB, data []byte) (sorrel, image.Info) {
	t.Helper()
	s := startSorrel(t)
	info, err := image.Load(t.Context(), s.engine, bytes.NewReader(data), int64(len(data)), options())
	if err != nil {
		t.Fatal(err)
	}
	return s, info
}

func check(t testing.TB, data []byte, o image.LoadOptions) (image.Info, error) {
	return image.Check(t.Context(), bytes.NewReader(data), int64(len(data)), o)
}

func writeFiles(t testing.TB, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// startPeer starts a peer in a directory with some files.
func startPeer(t testing.TB, peer testkit.Peer, files map[string]string, flags ...string) (c *testkit.Client, dir string) {
	dir = writeFiles(t, files)
	return testkit.Dial(t, testkit.StartPeer(t, peer, append([]string{"--dir", dir}, flags...)...)), dir
}

func savedBy(c *testkit.Client, dir string) []byte {
	c.Do("SAVE")
	return must(os.ReadFile(filepath.Join(dir, "dump.rdb")))
}
