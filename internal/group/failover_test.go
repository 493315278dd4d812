package group

import (
	"context"
	"math"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/persist/persisttest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const library = "#!lua name=lib\nredis.register_function{function_name='hi', callback=function() return 'hi' end, flags={'no-writes'}}"

func TestFollowersCopyAndRefuse(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3, "--group-election-timeout", "1000")
	large := strings.Repeat("0123456789", 350_000) // several entries
	g.do("SET", "large", large)
	g.do("FUNCTION", "LOAD", "REPLACE", library)
	g.do("ACL", "SETUSER", "ann", "on", ">secret", "~\xff*", "+get")
	g.do("SET", "last", "1")
	f := g.follower()
	g.sees(f, `"1"`, "GET", "last")
	if g.ask(f, "GET", "large").Text != large {
		t.Error("the large value differs")
	}
	g.sees(f, `"hi"`, "FCALL_RO", "hi", "0")
	g.sees(f, "+OK", "AUTH", "ann", "secret")
	g.sees(f, "-READONLY You", "SET", "a", "1")
	g.sees(f, "-READONLY You", "EVAL", "return redis.call('set', 'a', 1)", "0")
	g.sees(f, "-READONLY You", "ACL", "DELUSER", "ann")
	g.sees(f, "-ERR CONFIG SET failed", "CONFIG", "SET", "requirepass", "x")
	g.sees(f, `["slave" "127.0.0.1" :`+grouptest.PortOf(g.machines[g.leader()].Client)+` "connected"`, "ROLE")
	contains(t, g.do("INFO", "replication").Text, "role:master\r\nconnected_slaves:2")

	// All of it must come back from the snapshot too.
	g.sees(f, "+OK", "SAVE")
	for i := range g.machines {
		g.kill(i)
	}
	g.flags = nil // from here on an election spoils nothing
	g.start(f)
	g.sees(f, "+OK", "AUTH", "ann", "secret")
	g.sees(f, "-MASTERDOWN This node is not in touch with a majority", "GET", "last")
	g.sees(f, "-READONLY This node is not in touch with a majority", "SET", "a", "1")
	g.start((f + 1) % 3)
	g.sees(f, `"hi"`, "FCALL_RO", "hi", "0")
	g.sees(f, ":3500000", "STRLEN", "large")
}

func TestDeposedLeaderRevealsNothingUncommitted(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3)
	g.do("SET", "key", "committed")
	old := g.leader()
	node := g.machines[old].node
	subscriber, popper, idle := g.connect(old), g.connect(old), g.connect(old)
	subscriber.Do("SUBSCRIBE", "news")
	idle.Do("PING")
	node.inLoop(func(l *loop) { l.ticker.Stop() }) // so that it executes all that follows
	cutOff(g, old, true, true)

	waiting := []*testkit.Client{subscriber, idle, popper}
	send := func(args ...string) {
		c := g.connect(old)
		c.Send(args...)
		c.Flush()
		waiting = append(waiting, c)
	}
	popper.Send("BLPOP", "queue", "0")
	popper.Flush()
	send("EVAL", "redis.call('set', 'key', 'lost') redis.call('rpush', 'queue', 'lost') redis.call('publish', 'news', 'lost')", "0")
	send("ACL", "SETUSER", "lost", "on", "nopass")
	testkit.Eventually(t, "the writes have run", func() bool {
		return node.engine.Counters().Changes >= 3 && strings.Contains(string(node.instance.EncodedUsers()), "lost")
	})
	send("GET", "key")
	send("AUTH", "lost", "x")
	node.snapshots.ask()
	g.leader(old)
	g.heal()
	for i, c := range waiting {
		if reply, err := c.TryReceive(); err == nil && !reply.IsError() && reply.Text != "committed" {
			t.Errorf("client %d was told %s", i, reply)
		}
	}
	g.sees(old, `"committed"`, "GET", "key")
	g.sees(old, `["default"]`, "ACL", "USERS")
	g.kill(old)
	g.start(old)
	g.sees(old, `"committed"`, "GET", "key")
}

func TestCatchingUp(t *testing.T) {
	t.Parallel()
	for _, by := range []string{"log", "snapshot"} {
		g := startGroup(t, 3)
		f := g.follower()
		g.kill(f)
		for i := range 40 { // far more than memory keeps
			g.do("SET", "key"+strconv.Itoa(i), strings.Repeat("x", 10_000))
		}
		if by == "snapshot" {
			for i := range 2 {
				g.sees((f+1+i)%3, "+OK", "SAVE")
			}
		}
		g.do("SET", "last", "1")
		installs := strings.Count(g.log.String(), "Installed")
		g.start(f)
		g.sees(f, ":41", "DBSIZE")
		if installed := strings.Count(g.log.String(), "Installed") > installs; installed != (by == "snapshot") {
			t.Errorf("catching up by %s: installed is %v", by, installed)
		}
	}
}

func TestHandoverUnderLoad(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3, "--group-election-timeout", "1000")
	old := g.leader()
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	for i := range g.machines {
		writing.Go(func() {
			for ctx.Err() == nil {
				g.ask(i, "INCR", "counter")
			}
		})
	}
	next := (old + 1) % 3
	err := g.operator().HandOver(t.Context(), g.machines[next].Address, g.machines[old].node.id, g.machines[next].node.id)
	stop()
	writing.Wait()
	if must(t, err); g.leader() != next {
		t.Error("another node leads")
	}
	g.stop(next)
	contains(t, g.do("ROLE").String(), "master")
	if strings.Contains(g.log.String(), "loads the data again") || strings.Contains(g.log.String(), "without a handover") {
		t.Error("a handover was not clean")
	}
}

// The load has every type, transactions, scripts, blocked clients and subscribers, and takes snapshots as it goes.
func TestEveryKindOfWriteSurvivesItsLeader(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3, "--group-election-timeout", "2000", "--group-follower-reads", "no")
	bounds, err := persisttest.Prepare(g.connect(g.leader()))
	must(t, err)
	for range 3 {
		leader, load := g.leader(), persisttest.New(t, bounds)
		node := g.machines[leader].node
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { load.Run(ctx, g.machines[leader].Client, math.MaxInt, "BGSAVE") })
		target := node.log.view().committed + 100
		testkit.Eventually(t, "the load has run", func() bool { return node.log.view().committed > target })
		g.kill(leader)
		stop()
		running.Wait()
		bounds, err = load.Bounds().Check(g.connect(g.leader()))
		must(t, err)
		g.start(leader)
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3)
	full := g.leader()
	disk := g.machines[full].Disk
	disk.SetCapacity(disk.Used())
	written := 0
	for ; g.leader() == full; written += bit(g.ask(full, "SET", "key"+strconv.Itoa(written), strings.Repeat("x", 2000)).Text == "OK") {
	}
	g.do("SET", "last", "1")
	disk.SetCapacity(0)
	g.sees(full, `"1"`, "GET", "last")
	g.sees(full, ":2000", "STRLEN", "key"+strconv.Itoa(written-1))
}

func TestFailedSyncStopsTheNode(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 1)
	g.machines[0].Disk.SetHook(func(op vfs.Op, _ string) error {
		if op == vfs.OpSync {
			return syscall.EIO
		}
		return nil
	})
	if reply := g.ask(0, "SET", "key", "1"); reply.Text == "OK" {
		t.Error("the write was acknowledged")
	}
	contains(t, g.failure(0), "writing the group's log")
	<-g.machines[0].Server.ShutdownRequested()
}

func TestRecords(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3, "--group-election-timeout", "1000")
	leader, f := g.machines[g.leader()].node, g.follower()
	must(t, Reign{leader, leader.view().reign}.Put(SlotsRecord, "first"))
	version := leader.Record(SlotsRecord).Version
	g.kill(f)
	g.start(f)
	testkit.Eventually(t, "the follower has the record", func() bool {
		record := g.machines[f].node.Record(SlotsRecord)
		return string(record.Value) == `"first"` && record.Version == version
	})
}

func TestAFollowerServesBlockedReaders(t *testing.T) {
	t.Parallel()
	for _, by := range []string{"log", "snapshot"} {
		g := startGroup(t, 3, "--group-election-timeout", "1000")
		f := g.follower()
		g.do("SET", "first", "1")
		g.sees(f, `"1"`, "GET", "first")
		reader, observer := g.connect(f), g.connect(f)
		reader.Send("XREAD", "BLOCK", "0", "STREAMS", "events", "$")
		reader.Flush()
		testkit.Eventually(t, "the reader is blocked", func() bool { return observer.Info("blocked_clients") == "1" })
		if by == "snapshot" {
			cutOff(g, f, true, true)
		}
		g.do("XADD", "events", "*", "seen", by)
		if by == "snapshot" {
			for range 3 { // more than memory keeps
				g.do("SET", "padding", strings.Repeat("x", testSegmentBytes))
			}
			g.do("SAVE")
			g.heal()
		}
		contains(t, reader.Receive().String(), by)
	}
}
