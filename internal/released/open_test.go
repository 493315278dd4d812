package released_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const flagsName, contentsName = "flags.txt", "contents.txt"

func TestEveryArchiveOpensWhole(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.zip")
	if must(t, err); len(paths) == 0 {
		t.Fatal("there are no archives")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := zip.OpenReader(path)
			must(t, err)
			defer archive.Close()
			s := newSite(t)
			s.unpack(archive)
			s.start()
			for _, n := range s.nodes {
				want, err := fs.ReadFile(archive, n.name+"/"+contentsName)
				must(t, err)
				s.awaitContents(n, string(want))
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is the nodes of one archive.
type site struct {
	t      *testing.T
	nodes  []*node
	faults cluster.Faults
	log    grouptest.Log
}

type node struct {
	*grouptest.Machine
	name, flags string
	member      *group.Node
	scene
}

func newSite(t *testing.T) *site {
	s := &site{t: t}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(&s.log)
		}
	})
	return s
}

func (s *site) add(name, flags string) *node {
	n := &node{Machine: grouptest.NewMachine(s.t), name: name, flags: flags}
	s.nodes = append(s.nodes, n)
	return n
}

func (s *site) unpack(archive fs.FS) {
	must(s.t, fs.WalkDir(archive, ".", func(path string, entry fs.DirEntry, err error) error {
		name, within, _ := strings.Cut(path, "/")
		if err != nil || path == "." {
			return err
		} else if within == "" {
			flags, err := fs.ReadFile(archive, name+"/"+flagsName)
			s.add(name, string(flags))
			return err
		}
		n := s.nodes[len(s.nodes)-1]
		if entry.IsDir() {
			return n.Disk.Mkdir(filepath.Join(n.Dir, within))
		}
		return vfs.WriteFile(n.Disk, filepath.Join(n.Dir, within), func(w io.Writer) error {
			data, err := fs.ReadFile(archive, path)
			if err == nil {
				_, err = w.Write(data)
			}
			return err
		})
	}))
}

func (n *node) peerName() string { return n.name + ".invalid:1" }

func (s *site) route(to string) string {
	for _, n := range s.nodes {
		if n.peerName() == to {
			return n.Address
		}
	}
	s.t.Errorf("there is no node %s", to)
	return ""
}

func (s *site) settings(n *node) *config.Store {
	args := []string{"--dir", n.Dir, "--bind", "127.0.0.1", "--port", grouptest.PortOf(n.Client), "--io-driver", "net", "--maxmemory", "0"}
	if strings.Contains(n.flags, "--group") {
		args = append(args, "--group-port", grouptest.PortOf(n.Address), "--group-secret", grouptest.Secret, "--group-election-timeout", "300")
	} else {
		args = append(args, "--save", "")
	}
	settings, err := config.Load(append(args, strings.Fields(n.flags)...), nil)
	must(s.t, err)
	return settings
}

// start starts every node, on a clock that stands still.
func (s *site) start() {
	for _, n := range s.nodes {
		o := server.Options{
			Config: s.settings(n), Logger: s.log.Logger("node", n.name), Cores: 1,
			Disk: persist.Disk{Files: n.Disk, SegmentBytes: grouptest.SegmentBytes},
			Now:  func() time.Time { return time.Unix(1_800_000_000, 0) },
		}
		srv, err := server.New(o)
		must(s.t, err)
		n.Server = srv
		s.t.Cleanup(func() { _ = srv.Close() }) // its files no longer matter
		n.member, err = cluster.Attach(cluster.Options{Faults: s.faults, Options: group.Options{
			Server: srv, Config: o.Config, Logger: o.Logger, Cores: o.Cores, Disk: o.Disk, Route: s.route,
		}})
		must(s.t, err)
		must(s.t, srv.Listen())
	}
}

// contents runs the command on each line, and returns them with their replies.
func (s *site) contents(n *node, lines string) string {
	const longestReply = 2000
	c := testkit.Dial(s.t, n.Client)
	defer c.Close()
	var text strings.Builder
	for line := range strings.Lines(lines) {
		command, _, _ := strings.Cut(strings.TrimSpace(line), " => ")
		reply, _ := c.TryDo(strings.Fields(command)...) // a node that changes its role drops its clients
		if shown := reply.String(); len(reply.Raw) <= longestReply {
			fmt.Fprintln(&text, command, "=>", shown)
		} else {
			fmt.Fprintf(&text, "%s => sha256 %x\n", command, sha256.Sum256([]byte(reply.Raw)))
		}
	}
	return text.String()
}

// awaitContents allows for an election, and for a move that has to be finished.
func (s *site) awaitContents(n *node, want string) {
	var got string
	defer func() {
		for line := range strings.Lines(got) {
			if !strings.Contains(want, line) {
				s.t.Errorf("%s now has %s", n.name, line)
			}
		}
	}()
	testkit.Eventually(s.t, n.name+" has what it had", func() bool {
		must(s.t, n.Server.Failure())
		if got = s.contents(n, want); got != want {
			time.Sleep(50 * time.Millisecond)
		}
		return got == want
	})
}
