package replica_test

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func TestAReplicaRefusesWritesAsRedisDoes(t *testing.T) {
	primary, own, redis := start(t), start(t), startRedis(t)
	own.follow(primary)
	redis.follow(primary)
	same := func(commands ...string) {
		for _, command := range commands {
			args := strings.Split(command, "|")
			if got, want := own.Do(args...).String(), redis.Do(args...).String(); got != want {
				t.Errorf("%q gave %s, not %s", command, got, want)
			}
		}
	}
	probes := []string{
		"SET|k|1", "GET|k", "PING", "SORT|k", "PFCOUNT|none", "BLPOP|none|0.001", "FUNCTION|FLUSH", "PUBLISH|c|m", "FAILOVER", "WAIT|0|0",
		"MULTI", "GET|k", "EXEC", "MULTI", "SET|k|1", "EXEC", "EVAL|return 1|0", "EVAL|return redis.call('set','k',1)|0", "EVAL|#!lua\nreturn 1|0",
		"EVAL|#!lua flags=no-writes\nreturn 1|0", "EVAL|#!lua flags=no-writes,allow-stale\nreturn redis.call('get','k')|0",
	}
	same(probes...)
	same("REPLICAOF|127.0.0.1|"+primary.port, "CONFIG|GET|replicaof", "CLIENT|KILL|TYPE|replica", "CONFIG|SET|replica-read-only|no")
	same(probes...)
	nowhere := testkit.NewProxy(t, primary.addr)
	nowhere.Cut()
	own.Follow(nowhere.Addr)
	redis.Follow(nowhere.Addr)
	same("PSYNC|?|-1", "CONFIG|SET|replica-read-only|yes|replica-serve-stale-data|no")
	same(probes...)
	same("REPLICAOF|NO|ONE", "SET|k|1", "CONFIG|GET|replicaof")
}

func TestAReplicaHidesWhatHasExpiredAndKeepsIt(t *testing.T) {
	var ahead atomic.Int64
	primary := start(t)
	replica := startWith(t, "auto", server.Options{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }}).follow(primary)
	for _, command := range []string{
		"SET k 1 EX 1000", "HSET small a 1 b 2", "HEXPIRE small 1000 FIELDS 1 a", "HSETEX gone EX 1000 FIELDS 1 a 1",
		"HSET large a 1 b " + strings.Repeat("2", 100), "HEXPIRE large 1000 FIELDS 1 a",
	} {
		primary.do(command)
	}
	replica.CatchUp(primary.Client)
	ahead.Store(int64(time.Hour))
	replica.expect("GET k", "$nil")
	replica.expect("HGETALL small", `["b" "2"]`)
	replica.expect("HKEYS large", `["b"]`)
	replica.expect("HLEN gone", ":0")
	replica.expect("EVAL return(redis.call('exists','k')) 0", ":0")
	replica.expect("DBSIZE", ":4")
	for _, command := range []string{"INCR k", "PERSIST k", "HINCRBY large a 1", "HPERSIST large FIELDS 1 a"} {
		primary.do(command)
	}
	replica.CatchUp(primary.Client)
	replica.expect("GET k", `"2"`)
	replica.expect("HGET large a", `"2"`)
	replica.expect("REPLICAOF NO ONE", "+OK")
	replica.eventually("DBSIZE", ":3")
}

func TestAReplicasClientsHearOfWhatItApplies(t *testing.T) {
	primary, replica := start(t), start(t, "--notify-keyspace-events", "E$")
	popper := replica.again()
	popper.send("BLPOP list 0")
	replica.willShow("blocked_clients", "1")
	replica.follow(primary)
	popper.hears("-UNBLOCKED")
	subscriber, reader, cache := replica.again(), replica.again(), replica.again()
	subscriber.expect("PSUBSCRIBE *", `["psubscribe"`)
	reader.send("XREAD BLOCK 0 STREAMS s $")
	for _, command := range []string{"HELLO 3", "CLIENT TRACKING ON", "GET k"} {
		cache.do(command)
	}
	replica.willShow("blocked_clients", "1")
	for _, command := range []string{"PUBLISH c first", "MULTI", "SET k 1", "PUBLISH c second", "EXEC", "XADD s 1-1 f v"} {
		primary.do(command)
	}
	subscriber.hears(`["pmessage" "*" "c" "first"]`)
	subscriber.hears(`["pmessage" "*" "__keyevent@0__:set" "k"]`)
	subscriber.hears(`["pmessage" "*" "c" "second"]`)
	cache.hears(`>["invalidate" ["k"]]`)
	reader.hears(`[["s" [["1-1" ["f" "v"]]]]]`)
	replica.expect("CLIENT KILL TYPE master", ":1")
	primary.willShow("sync_partial_ok", "1")
}

func TestChainsCarryThePrimarysOwnStream(t *testing.T) {
	primary, middle := startRedis(t), start(t)
	middle.follow(primary)
	primary.expect("SELECT 5", "+OK")
	primary.expect("SET before 1", "+OK")
	middle.CatchUp(primary.Client)
	ends := []node{start(t).follow(middle), startRedis(t).follow(middle)}
	primary.expect("SET after 1", "+OK") // with no SELECT before it
	for _, end := range ends {
		end.CatchUp(primary.Client)
		end.expect("SELECT 5", "+OK")
		end.expect("MGET before after", `["1" "1"]`)
	}
	ends[0].follow(primary)
	primary.shows("sync_full", "1")
	middle.expect("REPLICAOF NO ONE", "+OK")
	middle.expect("SET later 1", "+OK")
	ends[1].CatchUp(middle.Client)
	middle.shows("sync_full", "2")
}

func TestACopyThatIsCutShortLeavesTheOldData(t *testing.T) {
	primary, replica := start(t), start(t)
	primary.Do("SET", "new", noise(100_000))
	replica.expect("SET old 1", "+OK")
	proxy := testkit.NewProxy(t, primary.addr)
	proxy.StallAfter(50_000)
	replica.Follow(proxy.Addr)
	replica.willShow("master_sync_read_bytes", "49")
	proxy.Cut()
	replica.willShow("master_link_error", "full copy")
	replica.expect("KEYS *", `["old"]`)
	proxy.Mend()
	replica.CatchUp(primary.Client)
	replica.expect("KEYS *", `["new"]`)
}

// pretend is a primary that answers each PSYNC with the same bytes.
func pretend(t *testing.T, answer string) (addr string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if text := lines.Text(); text == "listening-port" || text == "psync2" || text == "version" {
					fmt.Fprint(conn, "+OK\r\n")
				} else if text == "PSYNC" {
					fmt.Fprint(conn, answer)
				}
			}
			conn.Close()
		}
	}()
	return l.Addr().String()
}

func fullCopy(records string) string {
	file := "REDIS0009" + records + "\xff" + strings.Repeat("\x00", 8)
	return fmt.Sprintf("+FULLRESYNC %s 0\r\n$%d\r\n%s", strings.Repeat("a", 40), len(file), file)
}

func requests(commands ...string) (text string) {
	for _, command := range commands {
		text += fmt.Sprintf("*%d\r\n", len(strings.Fields(command)))
		for word := range strings.FieldsSeq(command) {
			text += fmt.Sprintf("$%d\r\n%s\r\n", len(word), word)
		}
	}
	return text
}

func TestACopyThatCannotBeUsedLeavesTheOldData(t *testing.T) {
	replica := newDisk(t).start(t)
	replica.expect("SET old 1", "+OK")
	for problem, records := range map[string]string{
		"verifying":   "\x00\x01k\x01v\x00\x01l\x30v",
		"database 63": "\xfe\x3f\x00\x01k\x01v",
		"library":     "\xf5\x05#!lua",
		"loading":     "\x00\x01k\x01v\x00\x01k\x01v",
	} {
		replica.Follow(pretend(t, fullCopy(records)))
		replica.willShow("master_link_error", problem)
		replica.eventually("KEYS *", `["old"]`)
		replica.eventually("REPLICAOF NO ONE", "+OK")
	}
}

func TestWhatCannotBeAppliedStopsReplicationByName(t *testing.T) {
	replica := start(t)
	for problem, stream := range map[string]string{
		`"JSON.SET"`: requests("MULTI", "SET half 1", "JSON.SET k $ 1", "EXEC"),
		"lpush":      requests("LPUSH first x"),
		"config|set": requests("CONFIG SET hz 1"),
		"select 99":  requests("SELECT 99"),
		"PING":       "PING\r\n",
	} {
		replica.Follow(pretend(t, fullCopy("")+requests("SET first 1")+"\n"+stream+requests("SET last 1")))
		replica.willShow("master_link_error", problem)
		replica.shows("master_link_stopped", "1")
		replica.expect("KEYS *", `["first"]`)
	}
}

func TestADurableReplicaKeepsWhatItHasAcknowledged(t *testing.T) {
	primary, d := start(t), newDisk(t)
	replica := d.start(t)
	replica.expect("SET old 1", "+OK")
	primary.expect("SET copied 1", "+OK")
	replica.follow(primary)
	primary.expect("INCR n", ":1")
	primary.expect("WAIT 1 0", ":1")
	crashed := d.afterPowerCut()
	crashed.afterPowerCut().start(t).expect("MGET old copied n", `[$nil "1" "1"]`)
	primary.expect("INCR n", ":2")
	restarted := crashed.start(t, "--replicaof", "127.0.0.1", primary.port, "--enable-debug-command", "yes")
	restarted.CatchUp(primary.Client)
	restarted.expect("GET n", `"2"`)
	restarted.expect("DEBUG RELOAD", "+OK")
	primary.expect("INCR n", ":3")
	restarted.CatchUp(primary.Client)
	restarted.expect("GET n", `"3"`)
	primary.shows("sync_partial_ok", "0")
}

func TestAReplicaAcknowledgesNoCopyThatItsDiskHasRefused(t *testing.T) {
	primary, d := start(t), newDisk(t)
	replica := d.start(t)
	primary.expect("SET copied 1", "+OK")
	d.SetHook(func(op vfs.Op, name string) error {
		if op == vfs.OpSync && strings.Contains(name, "snapshot-") {
			return errors.New("the disk has failed")
		}
		return nil
	})
	replica.Follow(primary.addr)
	replica.eventually("GET copied", `"1"`)
	primary.expect("WAIT 1 100", ":0")
	d.SetHook(nil)
	primary.expect("WAIT 1 0", ":1")
	d.afterPowerCut().start(t).expect("GET copied", `"1"`)
}

func TestAReplicaWhoseDiskFailsSkipsNoWrite(t *testing.T) {
	primary, d := start(t), newDisk(t)
	replica := d.start(t).follow(primary)
	d.SetCapacity(d.Used())
	sent := 0
	testkit.Eventually(t, "the replica has no room", func() bool {
		sent++
		primary.Do("RPUSH", "list", noise(10_000))
		return sent > 200 && replica.Info("aof_last_write_status") == "err"
	})
	d.SetCapacity(1 << 40)
	replica.CatchUp(primary.Client)
	replica.expect("LLEN list", fmt.Sprint(":", sent))
	primary.shows("sync_full", "1")

	// A segment's first sync is the one that prepares it, when it holds no write.
	spareFailed := d.failSegmentSync(1)
	testkit.Eventually(t, "a spare segment has failed", func() bool {
		sent++
		primary.Do("RPUSH", "list", noise(10_000))
		return spareFailed()
	})
	primary.expect("WAIT 1 0", ":1")
	primary.shows("sync_full", "1")

	d.failSegmentSync(2)
	testkit.Eventually(t, "the replica starts again", func() bool {
		sent++
		primary.do("RPUSH list x")
		return primary.Info("sync_full") != "1"
	})
	primary.expect("WAIT 1 0", ":1")
	d.afterPowerCut().start(t).expect("LLEN list", fmt.Sprint(":", sent))
}

// failSegmentSync fails one sync: the nth of a segment that is created from now on, or for n above 1, of any segment.
func (d disk) failSegmentSync(n int) (failed func() bool) {
	var mu sync.Mutex
	var done atomic.Bool
	created, syncs := map[string]bool{}, map[string]int{}
	d.SetHook(func(op vfs.Op, name string) error {
		mu.Lock()
		defer mu.Unlock()
		if created[name] = created[name] || op == vfs.OpCreate; op != vfs.OpSync || !strings.Contains(name, "journal-") {
			return nil
		}
		if syncs[name]++; syncs[name] == n && (n > 1 || created[name]) && !done.Swap(true) {
			return errors.New("the disk has failed")
		}
		return nil
	})
	return done.Load
}

func TestAReplicaLogsIn(t *testing.T) {
	primary, replica := start(t), start(t, "--masteruser", "copier", "--masterauth", "wrong")
	primary.expect("ACL SETUSER copier on >secret +psync +replconf", "+OK")
	primary.expect("CONFIG SET requirepass other", "+OK")
	replica.Follow(primary.addr)
	replica.willShow("master_link_error", "WRONGPASS")
	replica.expect("CONFIG SET masterauth secret", "+OK")
	replica.CatchUp(primary.Client)
	primary.eventually("ROLE", `["master" :0 [["127.0.0.1" "`+replica.port+`" "0"]]]`)
	replica.expect("ROLE", `["slave" "127.0.0.1" :`+primary.port+` "connected" :0]`)
	if reply := replica.Do("REPLICAOF", "127.0.0.1\nport", "1"); !reply.IsError() {
		t.Errorf("a host with a line break gave %v", reply)
	}
}
