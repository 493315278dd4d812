package importer

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// Sorrel's clock is an hour ahead, which is to it as an hour's lag.
func TestNothingExpiresEvenThroughRestarts(t *testing.T) {
	source := startSource(t, testkit.Redis, 1, 0)[0]
	write := func(commands string) {
		for command := range strings.SplitSeq(commands, ", ") {
			source.must(strings.Fields(command)...)
		}
	}
	addr, dir := "127.0.0.1:"+testkit.FreePort(t), t.TempDir()
	var srv *server.Server
	restart := func() {
		if srv != nil {
			must(t, srv.Close())
		}
		next := servertest.New(t, "net", server.Options{Now: func() time.Time { return time.Now().Add(time.Hour) }},
			"--cluster-enabled", "yes", "--dir", dir, "--appendonly", "yes", "--hz", "500")
		l, err := net.Listen("tcp", addr)
		must(t, err)
		go next.Serve(l) //nolint:errcheck // it ends with the server
		srv = next
		c := testkit.Dial(t, addr)
		testkit.Eventually(t, "it has loaded", func() bool { return c.Info("loading") == "0" })
	}
	restart()
	write("SET copied 1 EX 900, RPUSH list a, EXPIRE list 900, HSETEX timed EX 900 FIELDS 2 a 1 b 2")
	r := start(t, options(source.addr, addr))
	r.awaitCaughtUp()
	write("SET streamed 1 EX 900, HSET timed c 3, HEXPIRE timed 900 FIELDS 1 c, INCR copied")
	r.awaitCaughtUp()
	restart() // from the journal
	write("INCR streamed, RPUSH list b")
	r.awaitCaughtUp()
	c := testkit.Dial(t, addr)
	c.Do("BGREWRITEAOF")
	testkit.Eventually(t, "it has a snapshot", func() bool { return c.Info("aof_rewrites") != "0" && c.Info("aof_rewrite_in_progress") == "0" })
	restart()
	c = testkit.Dial(t, addr)
	if got := fmt.Sprint(c.Do("GET", "copied"), c.Do("DBSIZE"), c.Do("FLUSHALL")); got != "-CLUSTERDOWN The cluster serves once its import has cut over :0 +OK" {
		t.Errorf("a client gets %s", got)
	}
	write("PERSIST copied, EXPIRE streamed 9000, EXPIRE list 9000, HPERSIST timed FIELDS 2 a c, HEXPIRE timed 9000 FIELDS 1 b")
	r.cutOver()
	if copies := r.said("Copying"); copies != 1 {
		t.Errorf("it took %d full copies", copies)
	}
	restart()
	wantSame(t, source.addr, addr)
}

func begin(t *testing.T, addr string) *target {
	n := newNodes(client.Options{Addr: addr})
	t.Cleanup(n.close)
	sorrel, err := findTarget(t.Context(), n, func(error) {})
	must(t, err)
	must(t, sorrel.tell(t.Context(), sorrel.groups, "SORREL", "IMPORT", "BEGIN", sorrel.run))
	return sorrel
}

func TestBatchesCountOnceAndStayInTheirSlots(t *testing.T) {
	addr := startLoneNode(t)
	sorrel, c := begin(t, addr), testkit.Dial(t, addr)
	// The key b is in slot 3300.
	for _, step := range []struct{ slots, from, to, commands, want, mark string }{
		{"0-9999", "", "one", "INCR b", "+OK", "one"},
		{"0-9999", "", "one", "INCR b", "+OK", "one"},
		{"0-9999", "two", "three", "INCR b", "-CONFLICT", "one"},
		{"3300", "one", "two", "INCR b", "+OK", "two"},
		{"0-9999", "one", "two", "INCR b", "-CONFLICT", ""},
		{"0-99", "one", "two", "INCR b", "reaches other slots", ""},
		{"0-99", "", "one", "TRIMSLOTS RANGES 1 0 3300", "reaches other slots", ""},
		{"0-99", "", "one", "FLUSHALL", `cannot import "FLUSHALL"`, ""},
		{"0-99", "", "one", "EVAL return 1 b", `cannot import "EVAL"`, ""},
		{"0-99999", "", "one", "INCR b", "syntax", "ERR syntax error"},
		{"3300", "two", "three", "INCR b, LPUSH b x, INCR b", `lpush "b": WRONGTYPE`, ""},
	} {
		var frame engine.Frame
		for command := range strings.SplitSeq(step.commands, ", ") {
			words := strings.Fields(command)
			frame.Command(0, words[0])
			for _, word := range words[1:] {
				frame.Word(word)
			}
		}
		got := c.Do("SORREL", "IMPORTBATCH", sorrel.run, step.slots, step.from, step.to, string(frame.Bytes())).String()
		if mark := c.Do("SORREL", "IMPORT", "MARK", sorrel.run, step.slots).Text; !strings.Contains(got, step.want) || mark != step.mark {
			t.Errorf("%+v gives %s, and leaves the mark %q", step, got, mark)
		}
	}
	got := fmt.Sprint(c.Do("SORREL", "IMPORT", "STATE", "{}"), c.Do("SORREL", "IMPORT", "FINISH", sorrel.run), c.Do("GET", "b"), c.Do("SORREL", "IMPORT", "BEGIN", "next"))
	if want := `-ERR syntax error +OK "3" -ERR An import needs an empty cluster`; got != want {
		t.Errorf("got %s, not %s", got, want)
	}
}

func TestACutOverThatWasInterruptedIsFinished(t *testing.T) {
	addr := startGroups(t, 2)
	sorrel := begin(t, addr)
	out, err := openOutbox(t.Context(), sorrel, slot.Every())
	must(t, err)
	out.lanes[0].frame.Command(0, "SET").Word("b").Word("1")
	out.lanes[1].frame.Command(0, "SET").Word("a").Word("1")
	must(t, cmp.Or(out.send(t.Context(), func(*lane) string { return "whole" }, nil), out.wait()))
	must(t, sorrel.tell(t.Context(), sorrel.groups[:1], "SORREL", "IMPORT", "FINISH", sorrel.run))

	o := options("127.0.0.1:"+testkit.FreePort(t), addr) // the source is not needed any more
	wantError(t, Abandon(t.Context(), o), "cut over already")
	if keys, err := Run(t.Context(), o); keys != 2 || err != nil || len(contents(t, addr)) != 2 {
		t.Errorf("it gives %d keys and %v, and leaves %v", keys, err, contents(t, addr))
	}
}
