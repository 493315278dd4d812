package clients

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/internal/testkit"
)

const clusterSecret = "sixteen or more characters"

// tags fall in the first, the second and the third group of a new cluster.
var tags = []string{"{b}", "{c}", "{a}"}

// cluster is three groups of three processes.
type cluster struct {
	ports, peers []string
	kills        []func()
	console      string
}

func startCluster(t *testing.T) *cluster {
	if strings.Contains(*server, "-server") {
		t.Skip("only Sorrel has sorrel cluster")
	}
	c := &cluster{console: testkit.FreePort(t)}
	for range 9 {
		c.ports, c.peers = append(c.ports, testkit.FreePort(t)), append(c.peers, loopback(testkit.FreePort(t)))
	}
	for i, port := range c.ports {
		flags := []string{"--dir", t.TempDir(), "--cluster-enabled", "yes", "--group-secret", clusterSecret,
			"--group", strings.Join(c.peers[i/3*3:][:3], ","), "--group-port", strings.TrimPrefix(c.peers[i], loopback(""))}
		flags = append(flags, "--group-election-timeout", "1500") // so that a busy machine causes none
		if i == 1 {
			flags = append(flags, "--http-port", c.console)
		}
		c.kills = append(c.kills, launch(t, port, flags...))
	}
	c.admin(t, "create", c.peers[0], c.peers[3], c.peers[6])
	return c
}

// admin runs "sorrel cluster", which must succeed.
func (c *cluster) admin(t *testing.T, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*testkit.Timeout)
	defer cancel()
	args = slices.Concat([]string{"cluster"}, args, []string{"--group", c.peers[0], "--group-secret", clusterSecret})
	if out, err := exec.CommandContext(ctx, *server, args...).CombinedOutput(); err != nil {
		t.Fatalf("sorrel %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func (c *cluster) seeds() []string { return []string{loopback(c.ports[0])} }

// followersRan adds up how often they have run a command.
func (c *cluster) followersRan(t *testing.T, command string) (total int) {
	for _, port := range c.ports {
		node := testkit.Dial(t, loopback(port))
		_, stats, _ := strings.Cut(node.Do("INFO", "commandstats").Text, "cmdstat_"+command+":calls=")
		count, _, _ := strings.Cut(stats, ",")
		if n, _ := strconv.Atoi(count); node.Info("role") == "slave" {
			total += n
		}
		node.Close()
	}
	return total
}

func TestCluster(t *testing.T) {
	c := startCluster(t)
	t.Run("go-redis", c.testGoRedis)
	t.Run("rueidis", c.testRueidis)
	t.Run("tools", c.testTools)
	t.Run("console", c.testConsole)
	t.Run("disruption", c.testDisruption)
}

func (c *cluster) testTools(t *testing.T) {
	first := loopback(c.ports[0])
	for _, run := range []struct{ args, input, want string }{
		{"-c", "SET a 1\nSET b 2\nSET c 3\nINCR a\nMSET {c}x 4 {c}y 5\nMGET c {c}x {c}y\n", "3\n4\n5\n"},
		{"-c MGET a b", "", "CROSSSLOT"},
		{"GET a", "", "MOVED 15495 127.0.0.1:"},
		{"--cluster check " + first, "", "All nodes agree about slots configuration"},
		{"--cluster check " + first, "", "All 16384 slots covered"},
		{"--cluster info " + first, "", "keys in 3 masters"},
	} {
		testkit.Eventually(t, "redis-cli "+run.args+" prints "+run.want, func() bool { // nodes hear of an election one by one
			return strings.Contains(runTool(t, "redis-cli", c.ports[0], run.args, run.input), run.want)
		})
	}
	if got := runTool(t, "redis-benchmark", c.ports[0], "--cluster -t set,get,mset -c 6 -n 300 --csv", ""); strings.Count(got, "\n\"") != 4 {
		t.Errorf("want a heading and three results:\n%s", got)
	}
	for _, port := range c.ports[:2] { // one of them follows
		for args, want := range map[string]string{"-c GET c": "3\n", "--bigkeys": "Biggest string found"} {
			if got, err := exec.Command(*server, strings.Fields("cli -p "+port+" "+args)...).Output(); err != nil || !strings.Contains(string(got), want) {
				t.Errorf("sorrel cli %s printed %q: %v", args, got, err)
			}
		}
	}
}

// testDisruption empties the third group and kills the second's leader, under clients that write, wait and listen.
func (c *cluster) testDisruption(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	goRedis, rue := c.goRedis(t, redis.ClusterOptions{}), c.rueidis(t, false)
	writers := map[string]func(key string) error{
		"go-redis": func(key string) error { return goRedis.MSet(ctx, key+"1", key, key+"2", key).Err() },
		"rueidis": func(key string) error {
			return rue.Do(ctx, rue.B().Mset().KeyValue().KeyValue(key+"1", key).KeyValue(key+"2", key).Build()).Error()
		},
	}
	keyOf := func(name string, n int64) string { return "{" + name + strconv.FormatInt(n, 10) + "}" }
	written := map[string]*atomic.Int64{}
	for name, write := range writers {
		count := new(atomic.Int64)
		written[name] = count
		running.Go(func() {
			for ctx.Err() == nil {
				if write(keyOf(name, count.Load())) == nil {
					count.Add(1)
				}
			}
		})
	}
	keepWriting := func() {
		for name, count := range written {
			goal := count.Load() + 20 // enough to meet every group
			testkit.Eventually(t, name+" goes on writing", func() bool { return count.Load() >= goal })
		}
	}
	popped := make(chan string, 2)
	go func() { popped <- fmt.Sprint(goRedis.BLPop(ctx, 0, "{a}waiting").Result()) }()
	go func() {
		popped <- fmt.Sprint(rue.Do(ctx, rue.B().Blpop().Key("{a}waiting").Timeout(0).Build()).AsStrSlice())
	}()
	channel := goRedis.SSubscribe(ctx, "{a}moving")
	defer channel.Close()
	hear(t, channel, "ssubscribe: {a}moving")
	owner, err := goRedis.MasterForKey(ctx, "{a}")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "both pops wait", func() bool { return strings.Contains(owner.Info(ctx, "clients").Val(), "blocked_clients:2\r") })

	keepWriting()
	c.admin(t, "rebalance", c.peers[6]+"=0")
	hear(t, channel, "sunsubscribe: {a}moving")
	expect(t, goRedis.RPush(ctx, "{a}waiting", "job", "job"), 2)
	for range 2 {
		if got := receive(t, popped); got != "[{a}waiting job] <nil>" {
			t.Errorf("a pop that was redirected gives %q", got)
		}
	}
	for i := 3; i < 6; i++ {
		if testkit.Dial(t, loopback(c.ports[i])).Info("role") == "master" {
			c.kills[i]()
			break
		}
	}
	keepWriting()

	stop()
	for name, count := range written {
		for n := range count.Load() {
			key := keyOf(name, n)
			testkit.Eventually(t, key+" is there", func() bool {
				return slices.Equal(goRedis.MGet(t.Context(), key+"1", key+"2").Val(), []any{key, key})
			})
		}
	}
}
