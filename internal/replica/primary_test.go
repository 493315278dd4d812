package replica_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func noise(size int) string {
	text := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text) // it cannot fail
	return string(text)
}

func TestEveryDriverFeedsCopiesAndStreamsOfAnySize(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		primary, large := startWith(t, driver, server.Options{}), noise(3<<20)
		primary.Do("SET", "copied", large)
		replica := start(t).follow(primary)
		chained := start(t).follow(replica)
		push := []string{"RPUSH", "list"}
		for i := range 20_000 {
			push = append(push, strconv.Itoa(i))
		}
		primary.Do(push...)
		for _, size := range []int{0, 9, 10, 99, 100, 40_000, 70_000, 300_000, len(large)} {
			primary.Do("APPEND", "streamed", large[:size])
		}
		// The second command is too much for a shard's lock, when the first has been done.
		for _, command := range []string{"MULTI", "INCR n", "COPY list twin", "LREM twin 0 7", "INCR n", "EXEC"} {
			primary.do(command)
		}
		chained.CatchUp(primary.Client)
		for _, command := range []string{"GET copied", "GET streamed", "LRANGE twin 0 -1", "GET n"} {
			if args := strings.Fields(command); chained.Do(args...).Raw != primary.Do(args...).Raw {
				t.Errorf("%s differs", command)
			}
		}
	})
}

func TestWritersOnTwoLoopsKeepTheirOrderThroughAFullCopy(t *testing.T) {
	primary, replicas := start(t), []node{start(t), start(t)}
	var writers sync.WaitGroup
	var stop atomic.Bool
	for w := range 4 {
		c := primary.again()
		c.do(fmt.Sprint("SELECT ", w%2))
		writers.Go(func() {
			for i := 0; !stop.Load(); i++ {
				c.Send("APPEND", fmt.Sprint("shared", i%50), fmt.Sprint(w))
				if c.Send("LMOVE", "a", "a", "LEFT", "RIGHT"); i%10 == 0 {
					c.Send("RPUSH", "a", fmt.Sprint(w, i))
					c.Flush()
					c.Receive()
				}
				c.Flush()
				c.Receive()
				c.Receive()
			}
		})
	}
	primary.eventually("EXISTS shared49", ":1")
	for _, r := range replicas {
		r.Follow(primary.addr)
	}
	for _, r := range replicas {
		r.CatchUp(primary.Client)
	}
	stop.Store(true)
	writers.Wait()
	for _, r := range replicas {
		r.CatchUp(primary.Client)
		for _, command := range []string{"SELECT 0", "MGET shared0 shared49", "LRANGE a 0 -1", "SELECT 1", "MGET shared0 shared49", "LRANGE a 0 -1"} {
			if r.do(command) != primary.do(command) {
				t.Errorf("%s differs", command)
			}
		}
	}
}

func TestWaitCountsThoseThatHaveTheClientsWrites(t *testing.T) {
	primary, durable, cache := start(t), newDisk(t).start(t, "--appendfsync", "everysec"), start(t)
	durable.follow(primary)
	proxy := cache.followThroughProxy(primary)
	primary.expect("SET k 1", "+OK")
	primary.expect("WAIT 2 0", ":2")
	cache.expect("GET k", `"1"`)
	primary.expect("WAITAOF 0 1 0", "[:0 :1]")
	proxy.StallAfter(0)
	popper := primary.again()
	popper.send("BLPOP list 0")
	primary.willShow("blocked_clients", "1")
	primary.expect("RPUSH list x", ":1")
	popper.hears(`["list" "x"]`)
	primary.expect("WAIT 1 0", ":1")
	primary.expect("WAIT 2 20", ":1")
	primary.again().expect("WAIT 2 0", ":2") // it has written nothing
	popper.expect("WAIT 1 0", ":1")
	popper.send("WAIT 2 0")
	proxy.Mend()
	popper.hears(":2")
	cache.expect("WAIT 0 0", "-ERR WAIT cannot be used with replica")
	cache.expect("WAITAOF 0 0 0", "-ERR WAITAOF cannot be used with replica")
}

func TestMinReplicas(t *testing.T) {
	primary := start(t, "--min-replicas-to-write", "1")
	primary.expect("SET k 1", "-NOREPLICAS")
	primary.expect("EVAL return(redis.call('set','k',1)) 0", "-NOREPLICAS")
	primary.expect("GET k", "$nil")
	proxy := start(t).followThroughProxy(primary)
	primary.eventually("SET k 1", "+OK")
	primary.shows("min_slaves_good_slaves", "1")
	proxy.Cut()
	primary.eventually("SET k 1", "-NOREPLICAS")
	primary.expect("CONFIG SET min-replicas-to-write 0", "+OK")
	primary.expect("SET k 1", "+OK")
}

func TestAReplicaThatFallsTooFarBehindIsDroppedAndCopiedAgain(t *testing.T) {
	primary, replica := start(t, "--client-output-buffer-limit", "replica 2mb 0 0", "--repl-backlog-size", "16kb"), start(t)
	proxy, value := replica.followThroughProxy(primary), noise(200_000)
	proxy.StallAfter(0)
	testkit.Eventually(t, "the replica is dropped", func() bool {
		primary.Do("SET", "k", value)
		primary.do("INCR n")
		return primary.Info("connected_slaves") == "0"
	})
	primary.shows("client_output_buffer_limit_disconnections", "1")
	proxy.Mend()
	replica.CatchUp(primary.Client)
	replica.expect("GET n", primary.do("GET n"))
	primary.shows("sync_full", "2")
	primary.shows("sync_partial_err", "1")
}

func TestAWriteThatTheDiskLosesNeverReachesAReplica(t *testing.T) {
	d := newDisk(t)
	primary := d.start(t)
	replica := start(t).follow(primary)
	primary.expect("SET kept 1", "+OK")
	replica.CatchUp(primary.Client)
	offset, id := replica.Info("master_repl_offset"), primary.Info("master_replid")
	reached, fail := make(chan struct{}), make(chan struct{})
	var once sync.Once
	d.SetHook(func(op vfs.Op, name string) (err error) {
		if op == vfs.OpWrite && strings.Contains(name, "journal-") {
			once.Do(func() {
				close(reached)
				<-fail
				err = errors.New("the disk has failed")
			})
		}
		return err
	})
	primary.again().send("SET lost 1")
	<-reached
	for range 50 {
		replica.shows("master_repl_offset", offset)
	}
	close(fail)
	testkit.Eventually(t, "the history has changed", func() bool { return replica.Info("master_replid") != id })
	primary = primary.again()
	replica.CatchUp(primary.Client)
	replica.expect("MGET kept lost", `["1" $nil]`)
}

func TestRedisCLITakesABackup(t *testing.T) {
	primary, dir := start(t), t.TempDir()
	primary.expect("SET k v", "+OK")
	primary.Do("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() return 7 end)")
	for flag, keys := range map[string]string{"--rdb": ":1", "--functions-rdb": ":0"} {
		name := flag[2:] + ".rdb"
		if out, err := exec.Command(testkit.Program(t, "redis-cli"), "-h", "127.0.0.1", "-p", primary.port, flag, filepath.Join(dir, name)).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		restored := startRedis(t, "--dir", dir, "--dbfilename", name)
		restored.expect("DBSIZE", keys)
		restored.expect("FCALL f 0", ":7")
	}
	primary.shows("repl_backlog_active", "0")
}

func TestAStopWaitsForReplicas(t *testing.T) {
	primary, replica := start(t), start(t)
	proxy := replica.followThroughProxy(primary)
	proxy.StallAfter(0)
	primary.expect("SET k 1", "+OK")
	stopper := primary.again()
	stopper.send("SHUTDOWN")
	primary.eventually("SHUTDOWN ABORT", "+OK")
	stopper.hears("-ERR Errors trying to SHUTDOWN")
	primary.expect("SET k 2", "+OK")
	stopper.send("SHUTDOWN")
	proxy.Mend()
	<-primary.server.ShutdownRequested()
	replica.expect("GET k", `"2"`)
}

func TestAnUnusedBacklogIsFreed(t *testing.T) {
	t.Parallel()
	primary := start(t, "--repl-backlog-ttl", "1")
	replica := start(t)
	proxy := replica.followThroughProxy(primary)
	proxy.Cut()
	primary.willShow("repl_backlog_active", "0")
	primary.expect("SET uncounted 1", "+OK")
	proxy.Mend()
	replica.CatchUp(primary.Client)
	replica.expect("GET uncounted", `"1"`)
}
