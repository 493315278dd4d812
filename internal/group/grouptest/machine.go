package grouptest

import (
	"bytes"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	// Secret is every machine's group-secret.
	Secret = "sixteen characters or more"
	// SegmentBytes is also how much of the log a node keeps in memory.
	SegmentBytes = 64 << 10
)

// Machine outlives the server that runs on it, in the test's process.
type Machine struct {
	Dir  string
	Disk *vfs.Mem
	// Client is the address for clients, and Address that for other nodes.
	Client, Address string
	// Server is nil while it is down.
	Server *server.Server
}

// FreeAddress returns one on the loopback interface that is reserved until the test ends.
func FreeAddress(t testing.TB) string { return "127.0.0.1:" + testkit.FreePort(t) }

// PortOf returns the end of an address.
func PortOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

// NewMachine returns one with an empty disk.
func NewMachine(t testing.TB) *Machine {
	dir := t.TempDir()
	return &Machine{Dir: dir, Disk: vfs.NewMem(dir), Client: FreeAddress(t), Address: FreeAddress(t)}
}

// Settings returns those of a node in a group with some addresses.
func (m *Machine) Settings(t testing.TB, nodes []string, flags ...string) *config.Store {
	t.Helper()
	settings, err := config.Load(slices.Concat([]string{
		"--dir", m.Dir, "--bind", "127.0.0.1", "--port", PortOf(m.Client), "--io-driver", "net", "--maxmemory", "0",
		"--group", strings.Join(nodes, " "), "--group-port", PortOf(m.Address),
		"--group-secret", Secret, "--group-election-timeout", "300",
	}, flags), nil)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// Start makes a server, calls attach with its options, and has it listen.
func (m *Machine) Start(settings *config.Store, logger *slog.Logger, attach func(server.Options) error) (err error) {
	o := server.Options{Config: settings, Logger: logger, Cores: 1, Disk: persist.Disk{Files: m.Disk, SegmentBytes: SegmentBytes}}
	if m.Server, err = server.New(o); err != nil {
		return err
	}
	if err = attach(o); err == nil {
		err = m.Server.Listen()
	}
	if err != nil {
		_ = m.Server.Close()
		m.Server = nil
	}
	return err
}

// Kill cuts the power. The node must have been halted.
func (m *Machine) Kill(random *rand.Rand) {
	m.Disk.SetHook(func(vfs.Op, string) error { return errors.New("no power") })
	_ = m.Server.Close() // its disk is gone
	m.Server, m.Disk = nil, m.Disk.PowerCut(random)
}

// Stop ends the server in good order.
func (m *Machine) Stop() error {
	defer func() { m.Server = nil }()
	return errors.Join(m.Server.PrepareClose(nil), m.Server.Close())
}

// Log gathers the lines of many servers.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

// Logger returns one whose lines have some attributes.
func (l *Log) Logger(attributes ...any) *slog.Logger {
	return slog.New(slog.NewTextHandler(l, nil)).With(attributes...)
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
