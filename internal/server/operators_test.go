package server_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// operator is a client that takes a command as one line.
type operator struct {
	t *testing.T
	*testkit.Client
}

func (o operator) ask(line string) testkit.Reply { return o.Do(strings.Fields(line)...) }

func (o operator) expect(line, want string) {
	o.t.Helper()
	if got := o.ask(line).String(); !strings.HasPrefix(got, want) {
		o.t.Errorf("%s gave %s, want %s", line, got, want)
	}
}

func (o operator) fill(format string, keys int) {
	args := []string{"MSET"}
	for i := range keys {
		args = append(args, fmt.Sprintf(format, i), "v")
	}
	o.Do(args...)
}

// finish returns a job once it has ended.
func (o operator) finish(id testkit.Reply, status string) (job testkit.Reply) {
	o.t.Helper()
	testkit.Eventually(o.t, "the job to end", func() bool {
		job = o.Do("SORREL", "JOB", id.Text)
		return job.Field("status").Text != "running"
	})
	if job.Field("status").Text != status {
		o.t.Fatalf("job %v is not %s: %v", id, status, job)
	}
	return job
}

func operators(t *testing.T, flags ...string) (admin, other operator) {
	addr := servertest.Start(t, "net", server.Options{}, flags...)
	return operator{t, testkit.Dial(t, addr)}, operator{t, testkit.Dial(t, addr)}
}

func TestDeletionObeysItsUsersRules(t *testing.T) {
	admin, user := operators(t, "--rename-command", "unlink", "remove")
	for _, format := range []string{"a:%d:x", "b:%d:x", "c:%d:x", "a:%d:y"} {
		admin.fill(format, 1000)
	}
	admin.Do("ACL", "SETUSER", "u", "on", "nopass", "+@all", "~a:*", "%R~c:*", "(+unlink ~b:*)")
	user.expect("AUTH u x", "+OK")
	job := user.finish(user.ask("SORREL DELETE *:x DRYRUN"), "done")
	if job.Field("matched").Int() != 2000 || job.Field("scanned").Int() != 4000 || job.Field("total").Int() != 4000 {
		t.Errorf("the dry run: %v", job)
	}
	admin.expect("DBSIZE", ":4000")
	job = user.finish(user.ask("SORREL DELETE *:x"), "done")
	if job.Field("result").Field("deleted").Int() != 2000 || job.Field("denied").Int() != 1000 {
		t.Errorf("the deletion: %v", job)
	}
	admin.expect("DBSIZE", ":2000")
	admin.expect("EXISTS c:1:x a:1:y", ":2")

	others := admin.ask("SORREL BIGKEYS").Text
	user.expect("SORREL JOB "+others, "-ERR no such job")
	user.expect("SORREL CANCEL "+others, "-ERR no such job")
	if mine, all := len(user.ask("SORREL JOBS").Items), len(admin.ask("SORREL JOBS").Items); mine != 2 || all != 3 {
		t.Errorf("the user sees %d jobs, and the administrator %d", mine, all)
	}
	if got := user.finish(user.ask("SORREL PREFIXES MATCH *y"), "done").Field("result").Field("keys").Int(); got != 1000 {
		t.Errorf("the user's report has %d keys", got)
	}
	admin.ask("ACL SETUSER u clearselectors -unlink")
	user.expect("SORREL DELETE *", "-NOPERM User u has no permissions to run the 'unlink' command")
	admin.ask("ACL SETUSER u -scan")
	user.expect("SORREL BIGKEYS", "-NOPERM User u has no permissions to run the 'scan' command")
}

func TestJobEndsWhenCancelledOrItsUserIsDeleted(t *testing.T) {
	admin, user := operators(t)
	admin.fill("k%d", 100_000)
	admin.ask("ACL SETUSER u on nopass +@all ~k*")
	user.ask("AUTH u x")
	id := user.ask("SORREL DELETE *")
	admin.ask("CLIENT PAUSE 100000 WRITE")
	user.expect("SORREL CANCEL "+id.Text, ":1")
	deleted := user.finish(id, "cancelled").Field("result").Field("deleted").Int()
	admin.expect("DBSIZE", ":"+strconv.FormatInt(100_000-deleted, 10))

	admin.ask("CLIENT UNPAUSE")
	id = user.ask("SORREL DELETE *")
	admin.ask("ACL DELUSER u")
	if admin.finish(id, "failed"); admin.ask("DBSIZE").Int() == 0 {
		t.Error("a deleted user's job went on")
	}
}

func TestJobsRefuseBadOptionsAndAreForgotten(t *testing.T) {
	admin, _ := operators(t)
	for _, line := range []string{"SORREL DELETE a b", "SORREL BIGKEYS DEPTH 1", "SORREL PREFIXES COUNT"} {
		admin.expect(line, "-ERR syntax error")
	}
	admin.expect("SORREL BIGKEYS COUNT 101", "-ERR COUNT must be between 1 and 100")
	admin.expect("SORREL DELETE "+strings.Repeat("x", 1025), "-ERR the pattern is longer")
	for range 40 {
		admin.finish(admin.ask("SORREL BIGKEYS"), "done")
	}
	if remembered := len(admin.ask("SORREL JOBS").Items); remembered != 32 {
		t.Errorf("%d jobs are remembered", remembered)
	}
	admin.expect("SORREL CANCEL 40", ":0")
}

func TestReports(t *testing.T) {
	admin, _ := operators(t)
	admin.fill("user:%d:name", 5000)
	for _, line := range []string{"SET plain 12345", "RPUSH q:a 1 2 3", "RPUSH q:b " + strings.Repeat("x", 500), "XADD s:1 * a b", "CONFIG RESETSTAT"} {
		admin.ask(line)
	}
	types := admin.finish(admin.ask("SORREL BIGKEYS COUNT 1"), "done").Field("result").Items
	lists, streams, texts := types[0], types[1], types[2]
	if lists.Field("by-length").Items[0].Field("key").Text != "q:a" || lists.Field("by-bytes").Items[0].Field("key").Text != "q:b" ||
		streams.Field("length").Int() != 1 || texts.Field("lengths").String() != "[[:1 :5000] [:4 :1]]" {
		t.Errorf("the biggest keys: %v", types)
	}
	if !strings.Contains(admin.ask("INFO stats").Text, "keyspace_hits:0") {
		t.Error("the report counted as reads")
	}
	result := admin.finish(admin.ask("SORREL PREFIXES"), "done").Field("result")
	top := result.Field("prefixes").Items
	if len(top) != 4 || top[0].Field("prefix").Text != "user:" || top[0].Field("keys").Int() != 5000 || result.Field("exact").Int() != 1 ||
		top[3].Field("bytes").Int() != admin.ask("MEMORY USAGE plain").Int() {
		t.Errorf("the prefixes: %v", result)
	}
	result = admin.finish(admin.ask("SORREL PREFIXES DEPTH 2 COUNT 1"), "done").Field("result")
	if result.Field("exact").Int() != 0 || result.Field("keys").Int() != 5004 || result.Field("prefixes").Items[0].Field("prefix").Text != "q:" {
		t.Errorf("too many prefixes: %v", result)
	}
}

func TestHotKeysCountTrafficAsRedisDoes(t *testing.T) {
	play := func(o operator) (fields []string, hottest string) {
		for _, line := range []string{
			"HOTKEYS START METRICS 2 CPU NET COUNT 3", "SET a 1", "GET a", "GET absent", "MSET b 1 c 22 d 3", "LPUSH a x", "PING",
			"EVAL return(redis.call('get','inner')) 1 outer", "HOTKEYS STOP", "GET a",
		} {
			o.ask(line)
		}
		report := o.ask("HOTKEYS GET").Items[0]
		for i := 0; i < len(report.Items); i += 2 {
			fields = append(fields, report.Items[i].Text)
		}
		return fields, report.Field("by-net-bytes").String() + report.Field("total-net-bytes").String()
	}
	sorrel, _ := operators(t)
	if got, want := fmt.Sprint(play(sorrel)), fmt.Sprint(play(operator{t, testkit.Dial(t, testkit.StartRedis(t))})); got != want {
		t.Errorf("Sorrel: %s\nRedis:  %s", got, want)
	}
	for _, line := range []string{"HOTKEYS START METRICS 1 NET DURATION 1", "MULTI", "PING", "SET q 1", "EXEC"} {
		sorrel.ask(line)
	}
	if got := sorrel.ask("HOTKEYS GET").Items[0].Field("by-net-bytes").String(); got != `["q" :32]` {
		t.Errorf("a transaction's keys are %s", got)
	}
	testkit.Eventually(t, "the session to end", func() bool { return strings.Contains(sorrel.ask("INFO hotkeys").Text, "active:0") })
}

func TestSlowCommandsAreLogged(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	settings, err := config.Load([]string{"--io-driver", "net", "--dir", t.TempDir(), "--save", "", "--appendonly", "no",
		"--slowlog-log-slower-than", "0", "--slowlog-lines-per-second", "4"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	srv, err := server.New(server.Options{Config: settings, Logger: slog.New(slog.NewTextHandler(file, nil)), Cores: 1, Now: func() time.Time { return time.Unix(1e9, 0) }})
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	o := operator{t, testkit.Dial(t, servertest.Serve(t, srv))}
	o.Do("SET", "a\nlevel=ERROR\x1b", "v")
	for _, line := range []string{"ACL SETUSER u >secret", "CONFIG SET hide-user-data-from-log yes", "GET secret", "ECHO 1", "ECHO 2", "CONFIG SET slowlog-lines-per-second 5", "PING"} {
		o.ask(line)
	}
	text, _ := os.ReadFile(file.Name())
	if log := string(text); strings.Count(log, "Slow command") != 5 || strings.Contains(log, "secret") || !strings.Contains(log, "skipped=2\n") ||
		!strings.Contains(log, `command=set args="\"a\\nlevel=ERROR\\x1b\" \"v\""`) {
		t.Errorf("the log is:\n%s", log)
	}
}
