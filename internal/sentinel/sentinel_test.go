package sentinel

import (
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// testPort is that of the first of three nodes. leader counts from 1, and 0 means none.
type testPort struct {
	*Server
	addr   string
	leader atomic.Int32
}

func (p *testPort) look() (v View) {
	for i, host := range []string{"a", "b", "c"} {
		v.Nodes = append(v.Nodes, Node{ID: host, Data: host + ":1", Sentinel: host + ":2", Self: i == 0, Leads: int(p.leader.Load()) == i+1, Down: i == 2})
	}
	return v
}

func (p *testPort) elect(leader int32) {
	p.leader.Store(leader)
	p.Review()
}

func start(t *testing.T, password string) *testPort {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &testPort{addr: l.Addr().String()}
	p.Server = New(Options{Name: "main", Password: password, Look: p.look})
	p.elect(1)
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { p.Serve(ctx, l) })
	t.Cleanup(func() {
		cancel()
		serving.Wait()
	})
	return p
}

// converse takes requests, each followed by a part of its reply.
func converse(t *testing.T, c *testkit.Client, script ...string) {
	t.Helper()
	for i := 0; i < len(script); i += 2 {
		if got := c.Do(strings.Fields(script[i])...).String(); !strings.Contains(got, script[i+1]) {
			t.Errorf("%s: %s lacks %s", script[i], got, script[i+1])
		}
	}
}

func TestReports(t *testing.T) {
	p := start(t, "")
	c := testkit.Dial(t, p.addr)
	converse(t, c,
		"SENTINEL get-master-addr-by-name main", `["a" "1"]`,
		"SENTINEL get-master-addr-by-name other", "*nil",
		"SENTINEL MASTERS", `[["name" "main" "ip" "a" "port" "1" "runid" "a" "flags" "master" `,
		"SENTINEL MASTER main", `"num-slaves" "2" "num-other-sentinels" "2" "quorum" "2"`,
		"SENTINEL MASTER other", "-ERR No such master",
		"SENTINEL MASTER", "-ERR wrong number",
		"SENTINEL REPLICAS main", `"ip" "b" "port" "1" "runid" "b" "flags" "slave" `,
		"SENTINEL SLAVES main", `"runid" "c" "flags" "s_down,slave,disconnected"`,
		"SENTINEL SENTINELS main", `[["name" "b" "ip" "b" "port" "2"`,
		"SENTINEL FAILOVER main", "-ERR unknown subcommand",
		"GET key", "-ERR unknown command",
		"ROLE", `["sentinel" ["main"]]`,
		"INFO", "status=ok,address=a:1",
		"HELLO 3", `"mode": "sentinel", "proto": :3`,
		"SENTINEL MASTER main", `{"name": "main"`)
	p.elect(0)
	converse(t, c, "SENTINEL get-master-addr-by-name main", "nil", "SENTINEL MASTER main", `"s_down,master,disconnected"`)
}

func TestSwitchIsPublished(t *testing.T) {
	p := start(t, "")
	byName, byPattern := testkit.Dial(t, p.addr), testkit.Dial(t, p.addr)
	converse(t, byName, "SUBSCRIBE +switch-master", `["subscribe" "+switch-master" :1]`, "PING", `["pong" ""]`)
	converse(t, byPattern, "HELLO 3", "proto", "PSUBSCRIBE *", `>["psubscribe" "*" :1]`)
	for _, leader := range []int32{0, 1, 0, 2} {
		p.elect(leader)
	}
	for c, want := range map[*testkit.Client]string{
		byName: `["message" "+switch-master" "main a 1 b 1"]`, byPattern: `>["pmessage" "*" "+switch-master" "main a 1 b 1"]`,
	} {
		if got := c.Receive().String(); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
	converse(t, byName, "UNSUBSCRIBE", `["unsubscribe" "+switch-master" :0]`, "UNSUBSCRIBE", `["unsubscribe" $nil :0]`, "PING", "+PONG")
}

func TestPassword(t *testing.T) {
	p := start(t, "secret")
	converse(t, testkit.Dial(t, p.addr),
		"SENTINEL MASTERS", "-NOAUTH", "SUBSCRIBE +switch-master", "-NOAUTH", "HELLO 3", "-NOAUTH",
		"AUTH wrong", "-WRONGPASS", "AUTH other secret", "-WRONGPASS", "PING", "-NOAUTH", "AUTH secret", "+OK", "PING", "+PONG")
	converse(t, testkit.Dial(t, p.addr), "HELLO 2 AUTH default secret SETNAME me", "proto", "CLIENT SETINFO lib-name x", "+OK")
}

func TestLongRequestEndsTheConnection(t *testing.T) {
	c := testkit.Dial(t, start(t, "").addr)
	if reply, err := c.TryDo("PING", strings.Repeat("x", maxRequestBytes)); err == nil && !reply.IsError() {
		t.Error("it was answered")
	}
}

func FuzzCommands(f *testing.F) {
	for _, line := range []string{"hello 3 auth default x", "sentinel master main", "psubscribe a b", "auth a", "client setname a"} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if args, ok := resp.SplitWords(line, nil); ok && len(args) > 0 {
			c := newClient(New(Options{Name: "main", Look: new(testPort).look}), new(net.TCPConn))
			if c.run(args); len(c.reply.Buf) == 0 {
				t.Error("there is no reply")
			}
		}
	})
}
