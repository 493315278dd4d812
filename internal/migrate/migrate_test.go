package migrate_test

import (
	"bufio"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func startSource(t *testing.T) (c *testkit.Client, addr string) {
	addr = servertest.Start(t, "auto", server.Options{}, "--save", "", "--appendonly", "no", "--slowlog-log-slower-than", "0")
	c = testkit.Dial(t, addr)
	c.Do("MSET", "a", "1", "b", "2", "c", "3")
	return c, addr
}

// migration is a MIGRATE to a server. In rest, _ stands for the empty key.
func migration(to, rest string) []string {
	host, port, _ := net.SplitHostPort(to)
	args := append([]string{"MIGRATE", host, port}, strings.Fields(rest)...)
	args[3] = strings.TrimPrefix(args[3], "_")
	return args
}

func expect(t *testing.T, c *testkit.Client, want string, args ...string) {
	t.Helper()
	if got := c.Do(args...).String(); !strings.HasPrefix(got, want) {
		t.Errorf("%s: got %s, want %s", args, got, want)
	}
}

func TestOptions(t *testing.T) {
	const refused = "-ERR Target instance replied with error: "
	source, _ := startSource(t)
	to := testkit.StartRedis(t, "--requirepass", "secret", "--user", "ann", "on", ">hers", "~*", "+@all")
	target := testkit.Dial(t, to)
	target.Do("AUTH", "secret")
	target.Do("SELECT", "2")
	source.Do("EXPIRE", "a", "1000")

	expect(t, source, refused+"WRONGPASS", migration(to, "a 2 30000 AUTH wrong")...)
	expect(t, source, refused+"ERR DB index", migration(to, "a 16 30000 AUTH secret")...)
	expect(t, source, "+OK", migration(to, "a 2 30000 COPY AUTH secret")...)
	expect(t, source, refused+"NOAUTH", migration(to, "a 2 30000")...) // the idle link is not lent
	if ttl := target.Do("TTL", "a").Int(); ttl < 900 || ttl > 1000 {
		t.Errorf("the copy lasts for %d s", ttl)
	}
	expect(t, source, refused+"BUSYKEY", migration(to, "_ 2 30000 AUTH2 ann hers KEYS absent a b")...)
	expect(t, source, `["1" $nil "3"]`, "MGET", "a", "b", "c")
	if info := source.Do("INFO", "stats").Text; !strings.Contains(info, "migrate_cached_sockets:2") {
		t.Errorf("the links were not kept:\n%s", info)
	}
	target.Do("CLIENT", "KILL", "USER", "ann")
	expect(t, source, "+OK", migration(to, "_ 2 30000 REPLACE AUTH2 ann hers KEYS a a")...)
	source.Do("MULTI")
	source.Do("APPEND", "c", strings.Repeat("3", 2<<20))
	source.Do(migration(to, "c 2 30000 AUTH secret")...)
	source.Do("DBSIZE")
	expect(t, source, "[:2097153 +OK :0]", "EXEC")
	expect(t, target, `["1" "2" "333`, "MGET", "a", "b", "c")
	if log := source.Do("SLOWLOG", "GET", "-1").Raw; strings.Contains(log, "secret") || strings.Contains(log, "hers") || !strings.Contains(log, "AUTH2") {
		t.Errorf("the slow log is %q", log)
	}
}

// silentTarget starts a MIGRATE to a listener, and returns its connection.
func silentTarget(t *testing.T, source *testkit.Client, rest string) net.Conn {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	source.Send(migration(l.Addr().String(), rest)...)
	source.Flush()
	conn, err := l.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

// fakeTarget is a silentTarget that has answered SELECT, and been sent a RESTORE.
func fakeTarget(t *testing.T, source *testkit.Client, rest string) net.Conn {
	conn := silentTarget(t, source, rest)
	answer(t, conn, "+OK\r\n")
	for lines := bufio.NewScanner(conn); lines.Scan() && lines.Text() != "RESTORE"; {
	}
	return conn
}

func answer(t *testing.T, conn net.Conn, replies string) {
	if _, err := conn.Write([]byte(replies)); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyItsOwnKeysWait(t *testing.T) {
	source, addr := startSource(t)
	other, writer := testkit.Dial(t, addr), testkit.Dial(t, addr)
	target := fakeTarget(t, source, "a 0 60000")
	writer.Send("APPEND", "a", "new")
	writer.Flush()
	for i := range 3000 { // enough to meet every shard
		other.Send("SET", strconv.Itoa(i), "v")
	}
	other.Flush()
	for range 3000 {
		other.Receive()
	}
	answer(t, target, "+OK\r\n")
	if moved, length := source.Receive(), writer.Receive(); moved.Text != "OK" || length.Int() != 3 {
		t.Errorf("MIGRATE gave %s, and the write after it %s", moved, length)
	}
}

// A flush must wait for the target, but long work on other keys must not wait behind it.
func TestASilentTargetStallsNoLongWork(t *testing.T) {
	source, addr := startSource(t)
	other, flusher := testkit.Dial(t, addr), testkit.Dial(t, addr)
	target := fakeTarget(t, source, "a 0 600000")
	flusher.Write("SELECT 1\r\nFLUSHDB\r\n")
	flusher.Receive()
	for range 20 {
		expect(t, other, "+OK", "SET", "large", strings.Repeat("x", 1<<20))
	}
	answer(t, target, "+OK\r\n")
	if moved, flushed := source.Receive(), flusher.Receive(); moved.Text != "OK" || flushed.Text != "OK" {
		t.Errorf("MIGRATE gave %s, and FLUSHDB %s", moved, flushed)
	}
}

func TestAKeyGoesOnlyOnceTheTargetHasIt(t *testing.T) {
	const lost = "-IOERR error or timeout reading to target instance"
	for name, c := range map[string]struct{ timeout, replies, reply, left string }{
		"silence":  {"300", "", lost, `["1" "2" "3"]`},
		"hang-up":  {"60000", "+OK\r\n", lost, `[$nil "2" "3"]`},
		"refusal":  {"60000", "-OOM\r\n+OK\r\n", "-ERR Target instance replied with error: OOM", `["1" $nil "3"]`},
		"nonsense": {"60000", "HTTP/1.1 400\r\n+OK\r\n+OK\r\n", lost, `["1" "2" "3"]`},
	} {
		t.Run(name, func(t *testing.T) {
			source, _ := startSource(t)
			if target := fakeTarget(t, source, "_ 0 "+c.timeout+" KEYS a b c"); c.replies != "" {
				answer(t, target, c.replies)
				if err := target.(*net.TCPConn).CloseWrite(); err != nil {
					t.Fatal(err)
				}
			}
			if got := source.Receive().String(); got != c.reply {
				t.Errorf("got %s, want %s", got, c.reply)
			}
			expect(t, source, c.left, "MGET", "a", "b", "c")
		})
	}
}

func TestATargetThatHasNotAnsweredHoldsUpNothing(t *testing.T) {
	source, addr := startSource(t)
	other := testkit.Dial(t, addr)
	target := silentTarget(t, source, "_ 0 600000 KEYS a b")
	expect(t, other, ":4", "EVAL", "return redis.call('APPEND', 'a', 'new')", "0")
	expect(t, other, ":1", "DEL", "b")
	answer(t, target, "+OK\r\n")
	for lines := bufio.NewScanner(target); lines.Scan() && !strings.Contains(lines.Text(), "1new"); {
	}
	answer(t, target, "+OK\r\n")
	if moved := source.Receive(); moved.Text != "OK" {
		t.Errorf("MIGRATE gave %s", moved)
	}
	expect(t, other, `[$nil $nil "3"]`, "MGET", "a", "b", "c")
}

func TestALinkThatIsNotNeededAfterAllIsKept(t *testing.T) {
	source, addr := startSource(t)
	target := silentTarget(t, source, "a 0 600000")
	expect(t, testkit.Dial(t, addr), "+OK", "FLUSHALL")
	answer(t, target, "+OK\r\n")
	if moved, links := source.Receive(), source.Info("migrate_cached_sockets"); moved.Text != "NOKEY" || links != "1" {
		t.Errorf("MIGRATE gave %s, and left %s links", moved, links)
	}
}
