package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

const sorrel testkit.Peer = "sorrel"

// Generated commands go to a primary before, during and after a full copy and a cut link. Its replica must end up the same.
func TestReplication(t *testing.T) {
	for _, link := range [][2]testkit.Peer{
		{sorrel, sorrel}, {sorrel, testkit.Redis}, {testkit.Redis, sorrel},
		{testkit.Valkey, sorrel}, {testkit.OldRedis, sorrel}, {testkit.OldestRedis, sorrel},
	} {
		for n := range uint64(max(*commandCount/episodeCommands/5, 1)) {
			name := func(p testkit.Peer) string { return strings.Fields(string(p))[0] }
			t.Run(fmt.Sprint(name(link[0]), "-to-", name(link[1]), "/seed", *firstSeed+n), func(t *testing.T) {
				t.Parallel()
				replicationEpisode(t, link[0], link[1], *firstSeed+n)
			})
		}
	}
}

func startReplicating(t *testing.T, p testkit.Peer) (addr string) {
	flags := []string{"--repl-backlog-size", "64mb", "--repl-diskless-sync-delay", "0"}
	if p == sorrel {
		return servertest.Start(t, "auto", server.Options{}, flags...)
	}
	if p == testkit.Redis {
		flags = append(flags, "--propagation-error-behavior", "panic") // it must accept every effect
	}
	return testkit.StartPeer(t, p, flags...)
}

// onData narrows declarations to what leaves the server and its connections alone.
// Other releases read some timeouts as for ever, so they get no blocking commands.
func onData(all declarations, blocking bool) declarations {
	maps.DeleteFunc(all, func(name string, d *declaration) bool {
		return slices.Contains([]string{"server", "connection"}, d.group) && !slices.Contains([]string{"select", "swapdb", "flushdb"}, name) ||
			name == "migrate" || strings.HasPrefix(name, "wait") || !blocking && slices.Contains(d.flags, "blocking") && name != "xreadgroup"
	})
	return all
}

const mixedScript = `
for i = 1, 3 do redis.call('sadd', KEYS[1], ARGV[1] .. i) end
redis.call('set', KEYS[2], redis.call('spop', KEYS[1]) .. redis.call('time')[2], 'ex', 100000)
redis.call('publish', 'news', 'x')
redis.call('select', 3)
return redis.call('incrbyfloat', KEYS[2], '0.1')`

func replicationEpisode(t *testing.T, from, to testkit.Peer, seed uint64) {
	primaryAddr, replicaAddr, own := startReplicating(t, from), startReplicating(t, to), startSubject(t, "auto")
	writer, primary, replica := testkit.Dial(t, primaryAddr), testkit.Dial(t, primaryAddr), testkit.Dial(t, replicaAddr)
	proxy, judge := testkit.NewProxy(t, primaryAddr), testkit.Dial(t, own)
	sameRelease := from == sorrel || from == testkit.Redis
	g := newGenerator(seed, resp2, onData(declarationsOf(t, own), sameRelease))
	var sent []words
	write := func(batches int) {
		for range batches {
			var commands []words
			for range batchCommands {
				commands = append(commands, commandsOf(g.next())...)
			}
			if from == testkit.OldestRedis { // some ranges crash it
				commands = slices.DeleteFunc(commands, func(w words) bool { return w.name() == "zrangestore" })
			}
			if !sameRelease {
				commands = acceptedBy(judge, commands)
				commands = slices.Concat([]words{{"MULTI"}}, commands[:10], []words{{"EXEC"}}, commands[10:])
			}
			library := fmt.Sprintf("#!lua name=l%d\nredis.register_function('f%[1]d', function(k) return redis.call('incr', k[1]) end)", len(sent))
			pipeline(writer, append(commands, words{"EVAL", mixedScript, "2", "scripted:set", "scripted:string", fmt.Sprint(len(sent))},
				words{"FUNCTION", "LOAD", library}, words{"FCALL", fmt.Sprint("f", len(sent)), "1", "scripted:count"}))
			sent = append(sent, commands...)
		}
	}
	compare := func(when string) {
		replica.CatchUp(primary)
		if x := firstReplicaDifference(t, &pair{redis: primary, subject: replica}, from); x != nil {
			about := slices.DeleteFunc(sent, func(w words) bool { return !slices.ContainsFunc(w, x.isAbout) })
			t.Fatalf("%s, the replica, shown as Sorrel, differs from its primary: %v\nlast sent on this key: %.3000s", when, x, fmt.Sprint(about[max(len(about)-25, 0):]))
		}
	}
	write(2)
	replica.Follow(proxy.Addr)
	write(2)
	compare("after the full copy")
	for range episodeCommands/batchCommands - 6 {
		write(1)
		compare("in the stream")
	}
	proxy.Cut()
	write(2)
	proxy.Mend()
	compare("after the cut")
	if full, partial := primary.Info("sync_full"), primary.Info("sync_partial_ok"); full != "1" || partial != "1" {
		t.Errorf("there were %s full copies and %s resumptions, not one of each", full, partial)
	}
	if from != testkit.OldestRedis && len(primary.Do("FUNCTION", "LIST").Items) != len(replica.Do("FUNCTION", "LIST").Items) {
		t.Error("the libraries differ")
	}
}

func firstReplicaDifference(t *testing.T, p *pair, from testkit.Peer) *exchange {
	exchanges, err := p.readKeyspaces()
	if err != nil {
		t.Fatal(err)
	}
	isFree := func(name string, _, _ int64) bool {
		return slices.Contains([]string{"seen-time", "active-time", "radix-tree-keys", "radix-tree-nodes"}, name)
	}
	for i, x := range exchanges {
		same := x.agrees() && (!strings.HasSuffix(x.command.name(), "expiretime") || x.want.Raw == x.got.Raw)
		switch {
		case isEncoding(exchanges[i:]) || x.want.IsError(): // an older release lacks some of the commands
			same = true
		case isStream(exchanges[i:]) && from == sorrel:
			same = alikeInStream(x.want, x.got, isFree)
		case isStream(exchanges[i:]) && from == testkit.Redis:
			same = alikeInStream(withoutIdleConsumers(x.want), withoutIdleConsumers(x.got), func(name string, a, b int64) bool {
				_, err := strconv.Atoi(name) // a delivery's count follows its time, and a read of history changes both unseen
				// Redis passes on an XGROUP SETID with a count that is too high, though it has lowered it.
				return isFree(name, a, b) || name == "delivery-time" || err == nil || name == "entries-read" && a < b || name == "lag" && a > b
			})
		case x.command.name() == "hpexpiretime" && from == testkit.Valkey:
			same = slices.EqualFunc(x.want.Items, x.got.Items, func(a, b testkit.Reply) bool { return min(a.Int(), hash.MaxDeadline) == b.Int() })
		case x.command.name() == "zrange":
			same = slices.EqualFunc(slices.Collect(slices.Chunk(x.want.Strings(), 2)), slices.Collect(slices.Chunk(x.got.Strings(), 2)), sameScored)
		case isStream(exchanges[i:]):
			x.want, x.got = outline(x.want), outline(x.got)
			same = x.want.Raw == x.got.Raw
		case x.command.name() == "hgetall":
			same = unordered(2)(&x)
		case x.command.name() == "smembers":
			same = unordered(1)(&x)
		}
		if !same {
			return &x
		}
	}
	return nil
}

// sameScored compares scores as numbers: Redis 6.2 prints 17 digits, and the sign of a zero depends on the set's form.
func sameScored(a, b []string) bool {
	first, _ := strconv.ParseFloat(a[1], 64)
	second, err := strconv.ParseFloat(b[1], 64)
	return a[0] == b[0] && err == nil && first == second
}

// acceptedBy runs commands, and returns those that have not failed. Other releases take some malformed ones, which
// rightly stop a replica.
func acceptedBy(c *testkit.Client, commands []words) (accepted []words) {
	commands = slices.DeleteFunc(commands, func(w words) bool {
		return w.has("BLOCK") || slices.Contains([]string{"multi", "exec", "discard", "watch"}, w.name())
	})
	for i, reply := range pipeline(c, commands) {
		if !reply.IsError() {
			accepted = append(accepted, commands[i])
		}
	}
	return accepted
}

// withoutIdleConsumers leaves out those with nothing pending, not all of which Redis tells its replicas of.
func withoutIdleConsumers(stream testkit.Reply) testkit.Reply {
	for _, group := range stream.Field("groups").Items {
		consumers := &group.Items[len(group.Items)-1]
		consumers.Items = slices.DeleteFunc(consumers.Items, func(c testkit.Reply) bool { return c.Field("pel-count").Int() == 0 })
		consumers.Raw = fmt.Sprint(consumers.Items)
	}
	return stream
}

// outline is what every release says of a stream: its entries, and its groups with their places and who has what.
func outline(stream testkit.Reply) testkit.Reply {
	text := fmt.Sprint(stream.Field("entries"), stream.Field("last-generated-id"))
	for _, group := range stream.Field("groups").Items {
		text += fmt.Sprint(group.Field("name"), group.Field("last-delivered-id"))
		for _, pending := range group.Field("pending").Items {
			if strings.Contains(stream.Field("entries").Raw, pending.Items[0].Raw) { // Redis 6.2 lets one that is gone be claimed
				text += fmt.Sprint(pending.Items[:2])
			}
		}
	}
	return testkit.Reply{Type: '+', Text: text, Raw: text}
}
