package persist_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const segmentBytes = 4 * vfs.BlockBytes

// site is a dir, on a disk in memory, and the clock of the servers that use it.
type site struct {
	t     *testing.T
	dir   string
	files *vfs.Mem
	// later is how far the clock has been advanced.
	later        *atomic.Int64
	segmentBytes int64
}

func newSite(t *testing.T) site {
	dir, err := filepath.EvalSymlinks(t.TempDir()) // the settings want one that is really there
	must(t, err)
	return site{t, dir, vfs.NewMem(dir), new(atomic.Int64), segmentBytes}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s site) on(files *vfs.Mem) site {
	s.files = files
	return s
}

func (s site) afterPowerCut() site     { return s.on(s.files.PowerCut(nil)) }
func (s site) advance(d time.Duration) { s.later.Add(int64(d)) }
func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) read(name string) []byte {
	s.t.Helper()
	data, err := vfs.ReadFile(s.files, s.path(name), 1<<30)
	must(s.t, err)
	return data
}

func (s site) write(name string, data []byte) {
	s.t.Helper()
	must(s.t, vfs.Replace(s.files, s.path(name), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}))
}

// named returns the paths in the data directory that start with a prefix.
func (s site) named(prefix string) (paths []string) {
	names, _ := s.files.List(s.path(persist.DirName))
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			paths = append(paths, filepath.Join(persist.DirName, name))
		}
	}
	return paths
}

func (s site) settings(flags []string) *config.Store {
	base := []string{"--io-driver", "net", "--dir", s.dir, "--enable-debug-command", "yes"}
	settings, err := config.Load(append(base, flags...), nil)
	must(s.t, err)
	return settings
}

func (s site) disk() persist.Disk { return persist.Disk{Files: s.files, SegmentBytes: s.segmentBytes} }

func (s site) offline(work func(*persist.Store) error) error {
	return server.Offline(s.settings(nil), slog.New(slog.DiscardHandler), s.disk(), work)
}

// node is a running server, with a client.
type node struct {
	*testkit.Client
	t      *testing.T
	server *server.Server
	addr   string
	log    *syncedBuffer
}

type syncedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *syncedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *syncedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// launch starts a server, which may still be loading.
func (s site) launch(flags ...string) (*node, error) {
	n := &node{t: s.t, log: &syncedBuffer{}}
	var err error
	n.server, err = server.New(server.Options{
		Config: s.settings(flags), Logger: slog.New(slog.NewTextHandler(n.log, nil)), Cores: 1, Disk: s.disk(),
		Now: func() time.Time { return time.Now().Add(time.Duration(s.later.Load())) },
	})
	must(s.t, err)
	s.t.Cleanup(func() { _ = n.server.Close() }) // a test that cares calls stop
	if err := n.server.Start(); err != nil {
		_ = n.server.Close()
		return nil, err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(s.t, err)
	go n.server.Serve(l) //nolint:errcheck // it ends with the server
	n.addr = l.Addr().String()
	n.Client = testkit.Dial(s.t, n.addr)
	return n, nil
}

func (s site) tryStart(flags ...string) (*node, error) {
	n, err := s.launch(flags...)
	if err == nil {
		if err = n.server.AwaitLoaded(s.t.Context()); err != nil {
			_ = n.server.Close()
		}
	}
	return n, err
}

func (s site) start(flags ...string) *node {
	s.t.Helper()
	n, err := s.tryStart(flags...)
	must(s.t, err)
	return n
}

// refuses fails unless a start is stopped with all these words.
func (s site) refuses(words ...string) {
	s.t.Helper()
	_, err := s.tryStart()
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(fmt.Sprint(err), word) }) {
		s.t.Errorf("the start gave %v, want %q", err, words)
	}
}

func (n *node) stop() {
	n.t.Helper()
	must(n.t, n.server.Close())
}

// kill stops a server whose disk no longer matters.
func (n *node) kill() {
	_ = n.server.PrepareClose([]string{"nosave"})
	_ = n.server.Close()
	n.Close()
}

// expect runs a command, and fails unless its reply starts as given.
func (n *node) expect(command, want string) {
	n.t.Helper()
	if got := n.Do(strings.Fields(command)...).String(); !strings.HasPrefix(got, want) {
		n.t.Fatalf("%s: %s, want %s\n%s", command, got, want, n.log)
	}
}

// eventually repeats a command until its reply contains some text, connecting again if it must.
func (n *node) eventually(command, want string) {
	n.t.Helper()
	testkit.Eventually(n.t, command+" gives "+want, func() bool {
		reply, err := n.TryDo(strings.Fields(command)...)
		if err != nil {
			n.Client = testkit.Dial(n.t, n.addr)
		}
		return err == nil && strings.Contains(reply.String(), want)
	})
}

func (n *node) logged(text string) {
	n.t.Helper()
	if !strings.Contains(n.log.String(), text) {
		n.t.Errorf("the log lacks %q:\n%s", text, n.log)
	}
}

func pureCache() []string { return []string{"--save", "", "--appendonly", "no"} }
