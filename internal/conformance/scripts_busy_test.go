package conformance

import (
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func wantPrefix(t *testing.T, got testkit.Reply, prefix string) {
	t.Helper()
	if !strings.HasPrefix(got.Raw, prefix) {
		t.Fatalf("got %q, want it to start with %q", got.Raw, prefix)
	}
}

// startEndless sends a script, and returns once it makes other clients' commands fail.
func startEndless(t *testing.T, runner, other *testkit.Client, command ...string) {
	t.Helper()
	runner.Send(command...)
	runner.Flush()
	testkit.Eventually(t, "the server is busy", func() bool { return strings.HasPrefix(other.Do("GET", "k").Raw, "-BUSY") })
}

func TestKillingScripts(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		addr := servertest.Start(t, driver, server.Options{}, "--busy-reply-threshold", "5")
		runner := testkit.Dial(t, addr)
		// One of these shares the script's loop, and one does not.
		for _, other := range []*testkit.Client{testkit.Dial(t, addr), testkit.Dial(t, addr)} {
			for _, source := range []string{
				"while true do end",
				"while true do pcall(function() while true do end end) end",
				"while true do redis.pcall('get', 'k') end",
				"while true do pcall(cjson.encode, {1}) end",
			} {
				startEndless(t, runner, other, "EVAL", source, "0")
				for _, refused := range []words{{"PING"}, {"EVAL", "return 1", "0"}, {"FUNCTION", "KILL"}, {"FUNCTION", "STATS"}, {"SHUTDOWN"}, {"WATCH", "k"}} {
					wantPrefix(t, other.Do(refused...), "-BUSY Redis is busy running a script. You can only call SCRIPT KILL")
				}
				wantPrefix(t, other.Do("MULTI"), "+OK")
				wantPrefix(t, other.Do("EXEC"), "-EXECABORT Transaction discarded because of: BUSY")
				wantPrefix(t, other.Do("SCRIPT", "KILL"), "+OK")
				wantPrefix(t, runner.Receive(), "-ERR Script killed by user with SCRIPT KILL... script: ")
				wantPrefix(t, other.Do("SCRIPT", "KILL"), "-NOTBUSY")
			}
			runner.Do("FUNCTION", "LOAD", "REPLACE", "#!lua name=a\nredis.register_function('spin', function() while true do end end)")
			startEndless(t, runner, other, "FCALL", "spin", "1", "k")
			wantPrefix(t, other.Do("SCRIPT", "KILL"), "-BUSY Redis is busy running a script. You can only call FUNCTION KILL")
			if got := other.Do("FUNCTION", "STATS").Field("running_script").Field("command").Strings(); strings.Join(got, " ") != "FCALL spin 1 k" {
				t.Errorf("the running function's command is %q", got)
			}
			wantPrefix(t, other.Do("FUNCTION", "KILL"), "+OK")
			wantPrefix(t, runner.Receive(), "-ERR Script killed by user with SCRIPT KILL... script: spin, on @user_function:2.")
		}
	})
}

func TestAScriptThatHasWrittenEndsOnlyWithTheServer(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		addr := servertest.Start(t, driver, server.Options{}, "--busy-reply-threshold", "5")
		runner, other := testkit.Dial(t, addr), testkit.Dial(t, addr)
		startEndless(t, runner, other, "EVAL", "redis.call('set', 'k', 'half') while true do end", "0")
		wantPrefix(t, other.Do("SCRIPT", "KILL"), "-UNKILLABLE")
		other.Send("SHUTDOWN", "NOSAVE")
		other.Flush()
		if reply, err := runner.TryReceive(); err == nil {
			wantPrefix(t, reply, "-ERR Script stopped")
		}
		if reply, err := runner.TryDo("GET", "k"); err == nil {
			wantPrefix(t, reply, "-BUSY")
		}
	})
}

func TestScriptsAreAtomic(t *testing.T) {
	const (
		clients, rounds = 6, 100
		// Every tenth is long enough for its loop to take turns meanwhile.
		transfer = `local n = redis.call('incr', 'a')
			if n % 10 == 0 then local t = os.clock() while os.clock() - t < 0.0015 do end end
			return n - redis.call('incr', 'b')`
	)
	eachDriver(t, func(t *testing.T, _, addr string) {
		var running sync.WaitGroup
		for range clients {
			c := testkit.Dial(t, addr)
			running.Go(func() {
				for range rounds {
					c.Send("EVAL", transfer, "0")
					c.Send("MGET", "a", "b")
				}
				c.Flush()
				for range rounds {
					if gap, seen := c.Receive(), c.Receive().Strings(); gap.Raw != ":0\r\n" || seen[0] != seen[1] {
						t.Errorf("the script saw a gap of %v, and then MGET saw %q", gap, seen)
					}
				}
			})
		}
		running.Wait()
		if got := testkit.Dial(t, addr).Do("INCRBY", "b", "0").Int(); got != clients*rounds {
			t.Errorf("%d scripts took effect", got)
		}
	})
}

func TestAScriptCannotHoldUnboundedMemoryInTheServer(t *testing.T) {
	c := testkit.Dial(t, startSubject(t, "auto"))
	const prelude = "local s = ('x'):rep(2^23) redis.call('set', 'k', s) "
	wantPrefix(t, c.Do("EVAL", prelude+"while true do redis.call('set', 'k', s) end", "0"), "-ERR script has made more changes")
	if reply := c.Do("EVAL", prelude+"local t = {} for i = 1, 20 do t[i] = 'k' end return #redis.call('mget', unpack(t))", "0"); !reply.IsError() {
		t.Errorf("a command's reply of 160 MB gave %v", reply)
	}
	wantPrefix(t, c.Do("STRLEN", "k"), ":8388608")
}
