package importer

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

const library = "#!lua name=greetings\nredis.register_function('hello', function() return 'hi' end)"

func TestEverythingArrivesUnderLoad(t *testing.T) {
	source := startSource(t, testkit.Redis, 3, 0)
	sorrel := clustertest.New(t)
	sorrel.Create(sorrel.StartGroup(1), sorrel.StartGroup(3))
	target := sorrel.Addresses()[0]
	source[1].must("FUNCTION", "LOAD", library)
	source[2].must("CONFIG", "SET", "repl-diskless-sync", "no", "maxmemory-policy", "allkeys-lru")
	source[0].must("EVAL", "for i = 1, 30000 do redis.call('HSET', KEYS[1], i, ('v'):rep(40)) end", "1", keyIn(0, 99, "large"))
	writers := startLoad(t, source[0].addr, "HSETEX @timed EX 9000 FIELDS 1 f# #", "XADD @once IDMP p # * f #", "SORT @list BY @w* GET @count STORE @by")

	plan, err := DryRun(t.Context(), options(source[0].addr, target))
	if err != nil || plan.Primaries != 3 || plan.Libraries != 1 || len(plan.Groups) != 2 || plan.Groups[0].Keys == 0 || plan.Groups[1].Keys == 0 {
		t.Fatalf("the dry run gave %+v, %v", plan, err)
	}
	if keys := contents(t, target); len(keys) > 0 {
		t.Fatalf("the dry run has left %d keys", len(keys))
	}

	r := start(t, options(source[0].addr, target))
	r.awaitFollowing()
	writers.await(500)
	if reply := testkit.Dial(t, primariesOf(t, target)[0]).Do("GET", keyIn(0, 99, "")); !strings.HasPrefix(reply.Text, "CLUSTERDOWN") {
		t.Errorf("before the cut-over, a client gets %s", reply)
	}
	source[1].must("FLUSHALL") // both groups have some of its slots, and others
	source[2].must("CLIENT", "KILL", "TYPE", "replica")
	r.await("it resumes", func() bool { return r.said("Resumed") > 0 })
	sorrel.Groups[1].Leader().Kill()
	writers.await(500)
	sorrel.AwaitLayouts(sorrel.Groups...)
	r.kill()

	writers.await(200)
	again := start(t, options(source[2].addr, target))
	again.awaitFollowing()
	writers.await(500)
	writers.stop()
	again.cutOver()
	if copies := r.said("Copying") + again.said("Copying"); copies != 3 {
		t.Errorf("it took %d full copies", copies)
	}
	wantSame(t, source[0].addr, target)
	for _, g := range sorrel.Groups {
		if reply := g.Do("FCALL", "hello", "0"); reply.Text != "hi" {
			t.Errorf("the function gives %s", reply)
		}
	}
	start(t, options(source[0].addr, target)).fails("needs an empty cluster")
}

func TestFailoverAndResharding(t *testing.T) {
	for name, peer := range map[string]testkit.Peer{"redis": testkit.Redis, "valkey": testkit.Valkey} {
		t.Run(name, func(t *testing.T) {
			source := startSource(t, peer, 2, 1)
			old, other, heir := source[0], source[1], source[2]
			heir.insist("CLUSTER", "REPLICATE", old.id)
			target := startGroups(t, 3)
			writers := startLoad(t, other.addr)
			r := start(t, options(other.addr, target))
			r.awaitFollowing()

			testkit.Eventually(t, "the replica is up", func() bool { return heir.Info("master_link_status") == "up" })
			heir.must("CLUSTER", "FAILOVER", "TAKEOVER") // which loses the last writes
			r.awaitStatus("it follows the new primary", func(s Status) bool { return s.Addr != old.addr && s.Stage == Following })

			migrate(heir, other, slot.Of([]byte(keyIn(0, 8191, ""))))
			moveWhole(peer, other, heir, slot.Of([]byte(keyIn(8192, 16383, ""))))
			writers.await(300)
			writers.stop()
			r.cutOver()
			wantSame(t, other.addr, target)
		})
	}
}

// migrate moves a slot a key at a time.
func migrate(from, to *redisNode, n slot.Slot) {
	number := strconv.Itoa(int(n))
	to.insist("CLUSTER", "SETSLOT", number, "IMPORTING", from.id)
	from.insist("CLUSTER", "SETSLOT", number, "MIGRATING", to.id)
	host, port, _ := net.SplitHostPort(to.addr)
	for _, key := range from.must("CLUSTER", "GETKEYSINSLOT", number, "1000").Strings() {
		from.must("MIGRATE", host, port, key, "0", "30000")
	}
	to.insist("CLUSTER", "SETSLOT", number, "NODE", to.id)
	from.insist("CLUSTER", "SETSLOT", number, "NODE", to.id)
}

// moveWhole has the servers move a slot themselves.
func moveWhole(peer testkit.Peer, from, to *redisNode, n slot.Slot) {
	if number := strconv.Itoa(int(n)); peer == testkit.Valkey {
		from.insist("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", number, number, "NODE", to.id)
	} else {
		to.insist("CLUSTER", "MIGRATION", "IMPORT", number, number)
	}
	testkit.Eventually(to.t, "the slot has moved", func() bool {
		shards, _, _ := parseShards(from.must("CLUSTER", "SLOTS"), from.addr)
		return slices.ContainsFunc(shards, func(s shard) bool { return s.id == to.id && s.slots.Has(n) })
	})
}

// One group has writes that the source then loses, and the other is far enough behind for the stream to be resumed.
func TestGroupAheadOfANewPrimaryIsCopiedAgain(t *testing.T) {
	source := startSource(t, testkit.Redis, 1, 1)
	old, heir := source[0], source[1]
	heir.insist("CLUSTER", "REPLICATE", old.id)
	target := startGroups(t, 2)
	low, high := keyIn(0, 99, "n"), keyIn(16000, 16383, "n")
	old.must("SET", low, "1")
	old.must("SET", high, "1")
	heir.CatchUp(old.Client)
	r := start(t, options(old.addr, target))
	r.awaitCaughtUp()
	r.kill()
	heir.must("CLUSTER", "FAILOVER", "TAKEOVER")
	testkit.Eventually(t, "the old primary gives way", func() bool { return old.Info("role") == "slave" })

	n := newNodes(options("", target).Target)
	defer n.close()
	sorrel, err := findTarget(t.Context(), n, func(error) {})
	must(t, err)
	sorrel.run = sorrel.groups[0].run
	out, err := openOutbox(t.Context(), sorrel, sorrel.groups[1].slots)
	must(t, err)
	out.lanes[0].frame.Command(0, "SET").Word(high).Word("lost")
	must(t, out.send(t.Context(), func(l *lane) string {
		at, _ := placeOf(l.mark)
		return place{at.id, at.offset + 1000}.String()
	}, nil))
	must(t, out.wait())

	heir.must("SET", low, strings.Repeat("long", 1000))
	start(t, options(heir.addr, target)).cutOver()
	wantSame(t, heir.addr, target)
}

func TestOneSourceAndLoneNodes(t *testing.T) {
	source := startSource(t, testkit.Redis, 1, 0)[0]
	follow := func(t *testing.T, flags ...string) (target string, r *run) {
		source.must("FLUSHALL")
		source.must("SET", "first", "1")
		target = startLoneNode(t, flags...)
		r = start(t, options(source.addr, target))
		r.awaitCaughtUp()
		return target, r
	}
	source.must("CONFIG", "SET", "repl-diskless-sync", "no")

	t.Run("a writer that goes on is noticed, and expiry is not", func(t *testing.T) {
		target, r := follow(t)
		meanwhile := func(writes ...string) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.onNotice = func(text string) {
				for _, write := range writes {
					if strings.Contains(text, "Checking that the writers") {
						_, _ = source.TryDo(strings.Fields(write)...) // the outcome shows a failure
					}
				}
			}
		}
		meanwhile("SET late 1")
		wantError(t, r.confirm(), source.addr, "still takes writes")
		meanwhile("DEL late")
		wantError(t, r.confirm(), "still takes writes")
		source.must("DEBUG", "SET-ACTIVE-EXPIRE", "0")
		source.must("SET", "brief", "1", "PX", "1")
		meanwhile("DEBUG SLEEP 0.002", "GET brief", "DEBUG SET-ACTIVE-EXPIRE 1")
		r.cutOver()
		wantSame(t, source.addr, target)
	})

	t.Run("a lost key is noticed", func(t *testing.T) {
		target, r := follow(t)
		r.kill()
		source.must("EVAL", "redis.set_repl(redis.REPL_NONE) redis.call('SET', KEYS[1], 1)", "1", "unsent")
		_, err := Run(t.Context(), options(source.addr, target))
		wantError(t, err, fmt.Sprintf("slot %d has 1 keys on %s and 0", slot.Of([]byte("unsent")), source.addr))
		start(t, options(source.addr, target)).cutOver()
		wantSame(t, source.addr, target)
	})

	t.Run("what Sorrel lacks stops it, and it can be abandoned", func(t *testing.T) {
		target, r := follow(t)
		source.must("ARSET", "array", "0", "v")
		r.fails(`"ARSET"`)
		start(t, options(source.addr, target)).fails(`"array"`, "cannot hold an array")
		_, err := DryRun(t.Context(), options(source.addr, target))
		wantError(t, err, `"array"`)
		must(t, Abandon(t.Context(), options("", target)))
		c := testkit.Dial(t, target)
		if got := fmt.Sprint(c.Do("SET", "k", "v"), c.Do("KEYS", "*")); got != `+OK ["k"]` {
			t.Errorf("afterwards it gives %s", got)
		}
		wantError(t, Abandon(t.Context(), options("", target)), "no import")
	})

	t.Run("limits stop it", func(t *testing.T) {
		_, r := follow(t, "--proto-max-bulk-len", "1mb")
		source.must("SET", "huge", strings.Repeat("v", 1<<20))
		r.fails("huge", "proto-max-bulk-len")
		target, r := follow(t)
		testkit.Dial(t, target).Do("CONFIG", "SET", "maxmemory", "1", "maxmemory-policy", "allkeys-lru")
		source.must("INCR", "first")
		r.fails("OOM")
	})

	t.Run("a second run takes over", func(t *testing.T) {
		target, r := follow(t)
		second := start(t, options(source.addr, target))
		second.awaitFollowing()
		source.must("INCR", "first")
		r.fails("another run")
		second.cutOver()
		wantSame(t, source.addr, target)
	})

	t.Run("logins", func(t *testing.T) {
		source.must(strings.Fields("ACL SETUSER mover on >secret " + sourceRights)...)
		o := options(source.addr, startLoneNode(t, "--requirepass", "other"))
		o.Source.User, o.Source.Password, o.Target.Password = "mover", "wrong", "other"
		start(t, o).fails("WRONGPASS")
		o.Source.Password = "secret"
		start(t, o).cutOver()
		o.Source = o.Target
		start(t, o).fails("empty cluster")
	})
}

// sourceRights is what docs/migrating.md says that the source's user needs.
const sourceRights = "+psync +replconf +info +cluster +function +multi +exec"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
