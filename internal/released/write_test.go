package released_test

import (
	"archive/zip"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

var write = flag.String("write", "", "add archives of the present version's files, with names that start with this")

//go:embed testdata/writes.txt
var writes string

// scene is what goes into an archive for a node.
type scene struct {
	libraries []string
	// asked is commands for the contents, besides those that read keys and libraries.
	asked, contents string
	left            *vfs.Mem
}

func TestWrite(t *testing.T) {
	if *write == "" {
		t.Skip("it needs -write")
	}
	for name, play := range map[string]func(*site){
		"server": crashedServer, "lone-nodes": stoppedLoneNodes, "group": crashedGroup, "cluster": clusterInAMove,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			play(s)
			s.pack(fmt.Sprintf("testdata/%s-%s.zip", *write, name))
		})
	}
}

// crashedServer has a snapshot, a closed run and an open one.
func crashedServer(s *site) {
	n := s.add("a", "")
	s.start()
	s.fillAroundSnapshot(n)
	must(s.t, n.Stop())
	s.start()
	s.fill(n, "later")
	s.do(n, "SET other:a 1", "SELECT 9", "SET gone 1", "FLUSHDB", "SET swapped 1", "SWAPDB 9 8", "SELECT 0", "MOVE other:a 3", "COPY later:text b DB 3")
	s.cutPower()
}

// stoppedLoneNodes have their IDs, and an import's state: one in its journal, and one in its snapshot.
func stoppedLoneNodes(s *site) {
	a, b := s.add("a", "--cluster-enabled yes"), s.add("b", "--cluster-enabled yes")
	s.start()
	s.do(a, "SORREL IMPORT BEGIN first", "SORREL IMPORT FINISH first")
	s.fill(a, "{a}")
	s.do(b, "SORREL IMPORT BEGIN second", "SAVE")
	for _, n := range s.nodes {
		n.asked, n.left = "CLUSTER MYID\nSORREL IMPORT STATUS\n", n.Disk
	}
	s.noteContents()
	must(s.t, a.Stop())
	must(s.t, b.Stop())
}

// crashedGroup has changes of members, votes, users and a frame in several entries.
func crashedGroup(s *site) {
	for _, name := range []string{"a", "b", "c"} {
		s.add(name, "--group a.invalid:1 b.invalid:1 c.invalid:1").asked = "AUTH ann hers\n"
	}
	s.start()
	leader := s.awaitLeader(s.nodes...)
	s.fillAroundSnapshot(leader)
	s.do(leader, "ACL SETUSER ann on >hers ~* +@all", "SET long 1200000*x")
	testkit.Eventually(s.t, "every node has the last write", func() bool {
		return !slices.ContainsFunc(s.nodes, func(n *node) bool { return !strings.Contains(s.contents(n, "EXISTS long"), ":1") })
	})
	s.cutPower()
}

// clusterInAMove has one piece done, one released but not yet owned, and one only wanted.
func clusterInAMove(s *site) {
	a, b := s.add("a", "--cluster-enabled yes --group a.invalid:1"), s.add("b", "--cluster-enabled yes --group b.invalid:1")
	var released atomic.Int32
	s.faults.AtStep = func(_ context.Context, step cluster.Step) {
		if step == cluster.Released && released.Add(1) == 2 {
			a.left, b.left = a.Disk.PowerCut(nil), b.Disk.PowerCut(nil)
		}
	}
	s.start()
	s.awaitLeader(a)
	s.awaitLeader(b)
	peers, err := group.NewClient(s.settings(a).Current())
	must(s.t, err)
	peers.Route = s.route
	operator, ctx := cluster.NewClient(peers, a.peerName(), b.peerName()), s.t.Context()
	slots := func(first, last slot.Slot) slot.Set { return slot.SetOf(slot.Range{First: first, Last: last}) }
	_, err = operator.Create(ctx, []cluster.Founder{{Address: a.peerName(), Slots: slots(0, 9999)}, {Address: b.peerName(), Slots: slots(10000, slot.Count-1)}})
	must(s.t, err)
	s.do(a, "SAVE")
	for i := range 40 {
		owner := a
		if slot.Of(fmt.Append(nil, i)) >= 10000 {
			owner = b
		}
		s.do(owner, fmt.Sprint("SET ", i, " ", i))
	}
	s.fill(a, "{3}") // slot 1584
	m, err := operator.Map(ctx)
	must(s.t, err)
	_, err = operator.Want(ctx, m.Version, []cluster.Move{{From: a.member.GroupStatus().Group, To: b.member.GroupStatus().Group, Slots: slots(0, 2999)}})
	must(s.t, err)
	_, err = operator.Await(ctx)
	must(s.t, err)
	a.asked, b.asked = "CLUSTER MYID\nCLUSTER MYSHARDID\n", "CLUSTER MYID\nCLUSTER MYSHARDID\n"
	s.noteContents()
}

func (s *site) awaitLeader(nodes ...*node) (leader *node) {
	testkit.Eventually(s.t, "a node takes writes", func() bool {
		for _, leader = range nodes {
			if reply := s.contents(leader, "FUNCTION FLUSH"); strings.Contains(reply, "+OK") {
				return true
			}
		}
		return false
	})
	return leader
}

// do runs commands that must work. A word such as 100*x stands for that many.
func (s *site) do(n *node, commands ...string) {
	c := testkit.Dial(s.t, n.Client)
	defer c.Close()
	for _, command := range commands {
		args := strings.Fields(command)
		for i, arg := range args {
			var count int
			if _, err := fmt.Sscanf(arg, "%d*x", &count); err == nil {
				args[i] = strings.Repeat("x", count)
			}
		}
		if reply := c.Do(args...); reply.IsError() {
			s.t.Fatalf("%s: %s", command, reply)
		}
	}
}

func (s *site) fill(n *node, prefix string) {
	commands := strings.Split(strings.TrimSpace(strings.ReplaceAll(writes, "@", prefix+":")), "\n")
	s.do(n, slices.DeleteFunc(commands, func(line string) bool { return line == "" || line[0] == '#' })...)
	c := testkit.Dial(s.t, n.Client)
	name := "f" + strings.Trim(prefix, "{}")
	c.Do("RESTORE", prefix+":restored", "9000", c.Do("DUMP", prefix+":list").Text)
	c.Do("FUNCTION", "LOAD", fmt.Sprintf("#!lua name=%[1]s\nredis.register_function('%[1]s', function() return 1 end)", name))
	n.libraries = append(n.libraries, name)
}

func (s *site) fillAroundSnapshot(n *node) {
	s.fill(n, "saved")
	s.do(n, "SAVE")
	s.fill(n, "journalled")
}

func (s *site) cutPower() {
	s.noteContents()
	for _, n := range s.nodes {
		n.left = n.Disk.PowerCut(nil)
	}
}

// noteContents asks each node for all that it has.
func (s *site) noteContents() {
	var libraries strings.Builder
	for _, n := range s.nodes {
		for _, name := range n.libraries {
			fmt.Fprintln(&libraries, "FUNCTION LIST WITHCODE LIBRARYNAME", name)
		}
	}
	for _, n := range s.nodes {
		c := testkit.Dial(s.t, n.Client)
		var reads strings.Builder
		for db := 0; !c.Do("SELECT", fmt.Sprint(db)).IsError(); db++ {
			fmt.Fprintf(&reads, "SELECT %d\nDBSIZE\n", db)
			for _, key := range sortedTexts(c, "KEYS", "*") {
				fmt.Fprintf(&reads, "PEXPIRETIME %s\n%s\n", key, readsOf(c, key))
			}
		}
		n.contents = s.contents(n, reads.String()+libraries.String()+n.asked)
	}
}

func sortedTexts(c *testkit.Client, args ...string) (texts []string) {
	for _, item := range c.Do(args...).Items {
		texts = append(texts, item.Text)
	}
	slices.Sort(texts)
	return texts
}

// readsOf returns commands that show all of a key, in a fixed order.
func readsOf(c *testkit.Client, key string) string {
	switch c.Do("TYPE", key).Text {
	case "list":
		return "LRANGE " + key + " 0 -1"
	case "set":
		return "SORT_RO " + key + " ALPHA"
	case "zset":
		return "ZRANGE " + key + " 0 -1 WITHSCORES"
	case "stream":
		return "XINFO STREAM " + key + " FULL COUNT 0"
	case "hash":
		fields := sortedTexts(c, "HKEYS", key)
		return fmt.Sprintf("HLEN %[1]s\nHMGET %[1]s %[2]s\nHPEXPIRETIME %[1]s FIELDS %[3]d %[2]s", key, strings.Join(fields, " "), len(fields))
	}
	return "GET " + key
}

func (s *site) pack(path string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(s.t, err)
	archive := zip.NewWriter(file)
	for _, n := range s.nodes {
		create := func(name string) io.Writer {
			w, err := archive.Create(n.name + "/" + name)
			must(s.t, err)
			return w
		}
		fmt.Fprintln(create(flagsName), n.flags)
		fmt.Fprint(create(contentsName), n.contents)
		for _, dir := range []string{persist.DirName, group.DirName} {
			names, _ := n.left.List(filepath.Join(n.Dir, dir)) // it has one of the two
			for _, name := range names {
				must(s.t, vfs.Contents(n.left, filepath.Join(n.Dir, dir, name))(create(dir+"/"+name)))
			}
		}
		if found, _ := vfs.Exists(n.left, filepath.Join(n.Dir, "dump.rdb")); found {
			must(s.t, vfs.Contents(n.left, filepath.Join(n.Dir, "dump.rdb"))(create("dump.rdb")))
		}
	}
	must(s.t, archive.Close())
	must(s.t, file.Close())
}
