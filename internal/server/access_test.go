package server_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// ask sends a command, and wants a reply whose text form has something in it.
func ask(t *testing.T, c *testkit.Client, command, want string) {
	t.Helper()
	if got := c.Do(strings.Fields(command)...).String(); !strings.Contains(got, want) {
		t.Errorf("%s gave %.300s, without %s", command, got, want)
	}
}

func logIn(t *testing.T, addr string, admin *testkit.Client, name, rules string) *testkit.Client {
	t.Helper()
	ask(t, admin, "ACL SETUSER "+name+" on >p "+rules, "+OK")
	c := testkit.Dial(t, addr)
	ask(t, c, "AUTH "+name+" p", "+OK")
	return c
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRequestsAreSmallUntilALogin(t *testing.T) {
	big := request("SET", "k", strings.Repeat("x", 300000))
	eachDriver(t, func(t *testing.T, addr string) {
		for input, want := range map[string]string{
			"PING\r\n*11\r\n":                     "-NOAUTH Authentication required.\r\n-ERR Protocol error: unauthenticated multibulk length\r\n",
			"AUTH no\r\n*2\r\n$16385\r\n":         "-WRONGPASS invalid username-password pair or user is disabled.\r\n-ERR Protocol error: unauthenticated bulk length\r\n",
			request("AUTH", "p") + big + "QUIT\n": "+OK\r\n+OK\r\n+OK\r\n",
		} {
			c := testkit.Dial(t, addr)
			if c.Write(input); rest(t, c) != want {
				t.Errorf("%.30q was not answered with %q", input, want)
			}
		}
		c, deaf := testkit.Dial(t, addr), testkit.Dial(t, addr)
		ask(t, c, "HELLO 3", "-NOAUTH HELLO")
		ask(t, c, "HELLO 2 AUTH default p", `"proto" :2`)
		_, _ = deaf.Conn().Write([]byte(strings.Repeat("PING\n", 1<<20))) // it may be closed before the end
		testkit.Eventually(t, "it is closed", func() bool { return infoField(c, "connected_clients") == 1 })
		ask(t, c, "RESET", "+RESET")
		ask(t, c, "PING", "-NOAUTH")
	}, "--requirepass", "p")
}

func TestRequirepassSparesThoseWhoAreIn(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{})
	admin := testkit.Dial(t, addr)
	ask(t, admin, "CONFIG SET requirepass p", "+OK")
	late := testkit.Dial(t, addr)
	ask(t, late, "PING", "-NOAUTH")
	admin.Do("CONFIG", "SET", "requirepass", "")
	ask(t, late, "PING", "+PONG")
	ask(t, admin, "ACL SETUSER default >q", "+OK")
	ask(t, admin, "CONFIG SET requirepass r hz x", "-ERR")
	ask(t, late, "PING", "-NOAUTH")
	ask(t, late, "AUTH q", "+OK")
}

func TestAChangeOfRightsReachesClientsInEveryState(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		admin := testkit.Dial(t, addr)
		const everything = "~* &* +@all"
		blocked, next := logIn(t, addr, admin, "b", everything), testkit.Dial(t, addr)
		for i, c := range []*testkit.Client{blocked, next} {
			c.Write("BLPOP l 0\r\n")
			testkit.Eventually(t, "it blocks", func() bool { return infoField(admin, "blocked_clients") == i+1 })
		}
		ask(t, admin, "ACL SETUSER b resetkeys", "+OK")
		ask(t, admin, "RPUSH l x", ":1")
		expectNext(t, blocked, "-NOPERM No permissions to access a key")
		expectNext(t, next, `["l" "x"]`)
		ask(t, admin, "ACL LOG 1", `"reason" "key" "context" "toplevel" "object" "l" "username" "b"`)

		queued := logIn(t, addr, admin, "q", everything)
		queued.Do("MULTI")
		queued.Do("SET", "k", "v")
		ask(t, admin, "ACL SETUSER q resetkeys %R~k", "+OK")
		ask(t, queued, "EXEC", "no permission to touch the specified keys")

		kept, lost := logIn(t, addr, admin, "s", everything), logIn(t, addr, admin, "s", "")
		ask(t, kept, "SUBSCRIBE news.1", ":1")
		ask(t, lost, "PSUBSCRIBE news.?", ":1")
		ask(t, admin, "ACL SETUSER s resetchannels &news.*", "+OK")
		ask(t, admin, "PUBLISH news.1 m", ":1")
		expectNext(t, kept, `["message" "news.1" "m"]`)

		ask(t, admin, "CLIENT KILL USER b", ":1")
		ask(t, admin, "ACL DELUSER s", ":1")
		self := logIn(t, addr, admin, "self", everything)
		self.Write("ACL DELUSER self\r\nSET k v\r\n")
		if got := rest(t, lost) + rest(t, kept) + rest(t, blocked) + rest(t, self); got != ":1\r\n" {
			t.Errorf("they got %q", got)
		}
	})
}

func TestPermitsAgreesWithWhatAClientGets(t *testing.T) {
	srv := servertest.New(t, "auto", server.Options{})
	addr := servertest.Serve(t, srv)
	c := logIn(t, addr, testkit.Dial(t, addr), "u", "~a +get +sort +publish")
	for _, command := range []string{"GET a", "GET b", "GET", "DEL a", "nosuch", "SORT a", "SORT a GET b*", "PUBLISH c m"} {
		var args [][]byte
		for word := range strings.FieldsSeq(command) {
			args = append(args, []byte(word))
		}
		err, reply := srv.Instance().Permits("u", args), c.Do(strings.Fields(command)...)
		if reply.IsError() != (err != nil) || err != nil && err.Error() != reply.Text {
			t.Errorf("%s: %v, but the reply is %v", command, err, reply)
		}
	}
}

func TestAScriptHasItsCallersRights(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{})
	admin := testkit.Dial(t, addr)
	c := logIn(t, addr, admin, "u", "~a +eval +get +publish +sort")
	for call, want := range map[string]string{
		"call('get','a')":            "$nil",
		"call('get','b')":            "-ERR ACL failure in script: No permissions to access a key script:",
		"call('del','a')":            "-ERR ACL failure in script: User u has no permissions to run the 'del' command",
		"call('publish','c','m')":    "-ERR ACL failure in script: No permissions to access a channel",
		"call('sort','a','get','*')": "-ERR GET option of SORT denied",
		"acl_check_cmd('get','a')":   ":1",
		"acl_check_cmd('get','b')":   "$nil",
	} {
		ask(t, c, "EVAL return(redis."+call+") 0", want)
	}
	ask(t, admin, "ACL LOG", `"context" "lua" "object" "del"`)
}

func TestPasswordsAreShownNowhere(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{}, "--slowlog-log-slower-than", "0")
	c, monitor := testkit.Dial(t, addr), testkit.Dial(t, addr)
	monitor.Do("MONITOR")
	for _, command := range []string{
		"ACL SETUSER u >hunter2", "AUTH u hunter2", "HELLO 2 AUTH u hunter2", "CONFIG SET requirepass hunter2", "AUTH hunter2",
		"AUTH hunter22", "CONFIG SET tls-key-file-pass hunter2", "ECHO end",
	} {
		c.Do(strings.Fields(command)...)
	}
	shown := c.Do("SLOWLOG", "GET", "-1").String() + c.Do("ACL", "LOG").String() + c.Do("ACL", "LIST").String()
	for !strings.HasSuffix(shown, `"end"`) {
		shown += monitor.Receive().Text
	}
	if strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
}

func TestTheACLFileIsLoadedWholeOrNotAtAll(t *testing.T) {
	file := writeFile(t, filepath.Join(t.TempDir(), "users.acl"), "user a on >p ~* +@all\nuser b on >p +ping\n")
	addr := servertest.Start(t, "auto", server.Options{}, "--aclfile", file, "--requirepass", "q")
	a, b := testkit.Dial(t, addr), testkit.Dial(t, addr)
	ask(t, a, "PING", "-NOAUTH")
	ask(t, a, "AUTH a p", "+OK")
	ask(t, b, "AUTH b p", "+OK")
	writeFile(t, file, "user a on >p ~* +@all\nuser c +nosuch\n")
	ask(t, a, "ACL LOAD", "users.acl:2: rule 1: Unknown command")
	ask(t, b, "PING", "+PONG")
	writeFile(t, file, "user a on >p ~* +@all -get (+del ~d)\n")
	ask(t, a, "ACL LOAD", "+OK")
	ask(t, a, "GET k", "-NOPERM")
	rest(t, b)
	ask(t, a, "ACL SAVE", "+OK")
	if saved, _ := os.ReadFile(file); string(saved) != strings.Join(a.Do("ACL", "LIST").Strings(), "\n")+"\n" {
		t.Errorf("it saved %q", saved)
	}
}

func serverOfFile(t *testing.T, file string) (*server.Server, error) {
	t.Helper()
	store, err := config.Load([]string{file, "--dir", t.TempDir(), "--save", "", "--appendonly", "no"}, nil)
	if err != nil {
		return nil, err
	}
	srv, err := server.New(server.Options{Config: store, Logger: slog.New(slog.DiscardHandler), Cores: 1})
	if err == nil {
		t.Cleanup(func() { _ = srv.Close() })
	}
	return srv, err
}

func TestUsersSurviveARewrite(t *testing.T) {
	included := writeFile(t, filepath.Join(t.TempDir(), "more.conf"), "user i on\n")
	file := writeFile(t, filepath.Join(t.TempDir(), "a.conf"), fmt.Sprintf("user gone on\ninclude %q\nuser a on >p (+get ~k)", included))
	var want string
	for range 2 {
		srv, err := serverOfFile(t, file)
		if err != nil {
			t.Fatal(err)
		}
		c := testkit.Dial(t, servertest.Serve(t, srv))
		if got := c.Do("ACL", "LIST").Raw; want != "" && got != want {
			t.Errorf("%q came back as %q", want, got)
		}
		ask(t, c, `ACL SETUSER i off ~"é\x'`, "+OK")
		c.Do("ACL", "DELUSER", "gone")
		ask(t, c, "CONFIG REWRITE", "+OK")
		want = c.Do("ACL", "LIST").Raw
	}
}

func TestBadUsersAndRenamesStopTheStart(t *testing.T) {
	for text, want := range map[string]string{
		"\nuser a on hunter2":      "a.conf:2: user: rule 2: Syntax error",
		"user a\nuser a":           "a.conf:2: user: \"a\" is defined twice",
		"user a\naclfile x":        "a.conf:1: user: users cannot be defined both",
		"aclfile gone.acl":         "gone.acl",
		"rename-command nosuch x":  "a.conf:1: rename-command: no such command",
		"rename-command get SET":   "another command",
		"rename-command get a b c": "a.conf:1: rename-command: wrong number",
	} {
		_, err := serverOfFile(t, writeFile(t, filepath.Join(t.TempDir(), "a.conf"), text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestARenamedCommandKeepsItsNameEverywhereElse(t *testing.T) {
	srv := servertest.New(t, "auto", server.Options{},
		"--rename-command", "set", "Put", "--rename-command", "flushall", "", "--rename-command", "config", "c-1")
	addr := servertest.Serve(t, srv)
	c, monitor := testkit.Dial(t, addr), testkit.Dial(t, addr)
	monitor.Do("MONITOR")
	ask(t, c, "PUT k v", "+OK")
	if got := monitor.Receive().Text; !strings.HasSuffix(got, `"set" "k" "v"`) {
		t.Errorf("the monitor saw %s", got)
	}
	ask(t, c, "SET k v", "unknown command")
	ask(t, c, "FLUSHALL", "unknown command")
	ask(t, c, "C-1 HELP", "REWRITE")
	ask(t, logIn(t, addr, c, "u", "~* +@all -set"), "PUT k v", "run the 'set' command")
	replayer := srv.Instance().NewReplayer()
	err := replayer.Command(0, [][]byte{[]byte("SET"), []byte("k"), []byte("replayed")})
	if replayer.Pause(); err != nil {
		t.Error(err)
	}
	ask(t, c, "GET k", "replayed")
}
