package cli

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// A trial is a run, and a pattern for all that it prints, with standard error after a "|".
type trial struct {
	args, input string
	status      int
	want        string
}

func portOf(addr string) string { return addr[strings.LastIndexByte(addr, ':')+1:] }

func run(ctx context.Context, args, input string) (status int, out, errOut string) {
	var stdout, stderr bytes.Buffer
	words, _ := splitLine(args)
	status = Run(ctx, words, Streams{In: strings.NewReader(input), Out: &stdout, Err: &stderr})
	return status, stdout.String(), stderr.String()
}

func try(t *testing.T, where string, trials ...trial) {
	t.Helper()
	for _, c := range trials {
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Timeout)
		status, out, errOut := run(ctx, where+" "+c.args, c.input)
		if cancel(); errOut != "" {
			out += "|" + errOut
		}
		if status != c.status || !regexp.MustCompile(`(?s)\A`+c.want+`\z`).MatchString(out) {
			t.Errorf("%s %s: status %d and %q, want %d and %q", where, c.args, status, out, c.status, c.want)
		}
	}
}

func writeFile(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func startSorrel(t *testing.T, flags ...string) (addr string) {
	return servertest.Start(t, "net", server.Options{}, flags...)
}

func TestFlags(t *testing.T) {
	for name, start := range map[string]func(*testing.T, ...string) string{
		"sorrel": startSorrel, "redis": func(t *testing.T, _ ...string) string { return testkit.StartRedis(t) },
	} {
		t.Run(name, func(t *testing.T) {
			try(t, "-p "+portOf(start(t)),
				trial{"-x set k", "a\x1b\n", 0, "OK\n"},
				trial{"get k", "", 0, "a\x1b\n\n"},
				trial{"-X tag set tag -1", "n", 0, "OK\n"},
				trial{"-r 3 -i 0.001 -D , incr n", "", 0, "0,1,2,"},
				trial{"-n 2 dbsize", "", 0, "0\n"},
				trial{"-n 99 flushdb", "", 1, `\|.*SELECT failed: ERR DB index is out of range\n`},
				trial{"incr k", "", 1, "ERR value is not.*"},
				trial{"", "incr k\n2 ping\nquit\nping", 1, "ERR value is not an integer or out of range\n\nPONG\nPONG\n"},
				trial{"-e", "incr k\nping", 1, `\|ERR value is not an integer or out of range\n`},
				trial{"", "\ufeffping\r\necho \ufeff\r\n", 0, "PONG\n\ufeff\n"},
				trial{"--eval " + writeFile(t, "\ufeffreturn 1\r\n"), "", 0, "1\n"},
				trial{"", "get 'a", 1, `Invalid argument\(s\)\n`},
				trial{"--json config get databases", "", 0, `{"databases":"16"}\n`},
				trial{"-3 --csv", "unsubscribe a b\nping", 0, `"unsubscribe","a",0\n"unsubscribe","b",0\n"PONG"\n`},
				trial{"-3 --no-raw --show-pushes yes", "client tracking on\nget t\nset t 1\ndel t", 0, ".*-> invalidate: 't'\n.*"},
				trial{"--csv --eval " + writeFile(t, "return {KEYS, #ARGV}") + " a b , c", "", 0, `"a","b",1\n`},
				trial{"--scan --pattern [n] --count 1", "", 0, "n\n"},
				trial{"--pipe", strings.Repeat("INCR p\r\n", 1000) + "INCR k", 1, `All data.*server.\nerrors: 1, replies: 1001\n\|ERR value.*`},
				trial{"--pipe --pipe-timeout 0.05", "*1\r\n$999\r\n", 1, `.*\|no reply for.*`},
				trial{"--latency -i 0.01", "", 0, `\d+ \d+ \d+\.\d\d \d+\n`},
				trial{"", "help get", 0, "\n  GET key\n.*"},
				trial{"--scan --pattern a b", "", 2, `\|sorrel cli: --scan takes no command.*`},
				trial{"--nosuch", "", 2, `\|sorrel cli: flag provided but not defined.*`},
				trial{"--cacert x ping", "", 1, `\|certificates and --sni need --tls.*`},
				trial{"", "client kill skipme no type normal\nping\nping", 1, `\d+\n\|[^\n]+\n`},
			)
		})
	}
}

func TestLoginSocketAndTLS(t *testing.T) {
	srv := servertest.New(t, "net", server.Options{}, "--requirepass", "p@ss")
	addr := servertest.Serve(t, srv)
	try(t, "--no-auth-warning",
		trial{"-u redis://:p%40ss@" + addr + "/3 client info", "", 0, ".* db=3 .*"},
		trial{"-u redis://" + addr + " --user default -a p@ss --name me client getname", "", 0, "me\n"},
		trial{"-u redis://wrong@" + addr + " ping", "", 1, `\|could not connect to .*: AUTH failed: WRONGPASS.*`},
	)
	t.Setenv("REDISCLI_AUTH", "p@ss")
	// Only its certificate is wanted.
	web := httptest.NewTLSServer(nil)
	web.Close()
	secure, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: web.TLS.Certificates})
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	if err != nil {
		t.Skip(err)
	}
	for _, l := range []net.Listener{secure, socket} {
		defer l.Close()
		go func() { _ = srv.Serve(l) }() // the trials notice if it ends early
	}
	authority := writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	try(t, "-s "+socket.Addr().String(), trial{"ping", "", 0, "PONG\n"})
	try(t, "-u rediss://"+secure.Addr().String(),
		trial{"--cacert " + authority + " ping", "", 0, "PONG\n"},
		trial{"--cacertdir " + filepath.Dir(authority) + " ping", "", 0, "PONG\n"},
		trial{"--cacert " + authority + " --sni other.test ping", "", 1, `\|.*not other.test\n`},
		trial{"ping", "", 1, `\|.*certificate.*`},
		trial{"--insecure ping", "", 0, "PONG\n"},
	)
}

func TestSessionRemembersWhatToRestore(t *testing.T) {
	s := session{target: client.Options{Addr: startSorrel(t)}}
	defer s.close()
	for _, line := range []string{"select 2", "select 99", "multi", "select 3", "discard", "multi", "ping", "select 4", "exec", "hello 3 auth default x"} {
		reply, _ := s.call(t.Context(), strings.Fields(line)...)
		s.follow(strings.Fields(line), reply)
	}
	s.close()
	if info, err := s.call(t.Context(), "CLIENT", "INFO"); !strings.Contains(info.Text, " db=4 ") || info.Type != '=' || s.target.Password != "x" {
		t.Errorf("the new connection is %v, %v", info, err)
	}
}

func TestJobs(t *testing.T) {
	try(t, "-p "+portOf(startSorrel(t)),
		trial{"mset a:1 x a:2 x b:1 x", "", 0, "OK\n"},
		trial{"--prefixes", "", 0, `.*prefix\n.* 2  "a:"\n.* 1  "b:"\n.* 100.0% +3  in all\n`},
		trial{"--delete a:* --dry-run", "", 0, "Would delete 2 of 3 keys.\n"},
		trial{"--delete a:*", "", 0, "Deleted 2 of 3 keys.\n"},
		trial{"--delete * --json", "", 0, `{.*"result":{"deleted":1,"dry-run":0}}\n`},
		trial{"--prefixes --depth 0", "", 1, `\|.*DEPTH must be.*`},
	)
}

func TestRedirections(t *testing.T) {
	t.Parallel()
	var nodes [2]*testkit.Client
	var addrs, ids, buses [2]string
	for i := range nodes {
		buses[i] = testkit.FreePort(t)
		addrs[i] = testkit.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", buses[i])
		nodes[i] = testkit.Dial(t, addrs[i])
		ids[i] = nodes[i].Do("CLUSTER", "MYID").Text
		nodes[i].Do("CLUSTER", "ADDSLOTSRANGE", fmt.Sprint(i*8192), fmt.Sprint(i*8192+8191))
	}
	nodes[0].Do("CLUSTER", "MEET", "127.0.0.1", portOf(addrs[1]), buses[1])
	for _, node := range nodes {
		testkit.Eventually(t, "the cluster to form", func() bool { return strings.Contains(node.Do("CLUSTER", "INFO").Text, "state:ok") })
	}
	// The key a is in slot 15495, and b in 3300.
	nodes[1].Do("CLUSTER", "SETSLOT", "3300", "IMPORTING", ids[0])
	nodes[0].Do("CLUSTER", "SETSLOT", "3300", "MIGRATING", ids[1])
	try(t, "-p "+portOf(addrs[0]),
		trial{"set a 1", "", 1, "MOVED 15495 .*"},
		trial{"-c set a 1", "", 0, "OK\n"},
		trial{"-c", "get a\nget a", 0, `-> Redirected to slot \[15495\] located at ` + addrs[1] + "\n1\n1\n"},
		trial{"set b 2", "", 1, "ASK 3300 .*"},
		trial{"-c set b 2", "", 0, "OK\n"},
		trial{"-c get b", "", 0, "2\n"},
		trial{"-c", "multi\nincr a\nexec", 1, "OK\nMOVED .*EXECABORT.*"},
		trial{"--delete x", "", 1, `\|this needs the command SORREL.*`},
	)
}

// lineWatcher ends a run once it has printed enough lines.
type lineWatcher struct {
	bytes.Buffer
	lines int
	stop  func()
}

func (w *lineWatcher) Write(p []byte) (int, error) {
	if w.lines -= bytes.Count(p, []byte("\n")); w.lines <= 0 {
		defer w.stop()
	}
	return w.Buffer.Write(p)
}

func TestModesThatNeverEnd(t *testing.T) {
	addr := startSorrel(t)
	testkit.Dial(t, addr).Do("MSET", "a", "1", "b", "2")
	for args, want := range map[string]string{
		"--stat -i 0.001":             `-\nkeys .*\n2 {10}\d\S+ +\d +0 +\d+ \(\+0\) +\d+ +\n2 `,
		"-3 --csv psubscribe a b c d": `(?s)"psubscribe","a",1\n.*"psubscribe","d",4\n`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Timeout)
		out := &lineWatcher{lines: 4, stop: cancel}
		Run(ctx, strings.Fields("-p "+portOf(addr)+" "+args), Streams{Out: out, Err: io.Discard})
		if !regexp.MustCompile(want).Match(out.Bytes()) {
			t.Errorf("%s printed %q", args, out)
		}
	}
}

func TestRedisCLIsToolsWork(t *testing.T) {
	t.Parallel()
	program, addr := testkit.Program(t, "redis-cli"), startSorrel(t, "--maxmemory-policy", "allkeys-lfu")
	redisCLI := func(args, input string) string {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields("-p "+portOf(addr)+" "+args)...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		if err != nil || regexp.MustCompile("ERR|(?i:warning)").Match(out) {
			t.Errorf("redis-cli %s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	fill := "SET s 12345\r\nRPUSH l 1 2\r\nHSET h a b\r\nSADD t a b c\r\nZADD z 1 a\r\nXADD x * a b\r\n" + strings.Repeat("GET s\r\n", 500)
	for _, c := range []struct{ args, input, want string }{
		{"--pipe", fill, "errors: 0, replies: 506"},
		{"--keystats", "", `(?s)Keys sampled: 6.*string +"s".*Total key length is 6B`},
		{"--hotkeys", "", `hot key found with counter: \d+\tkeyname: "s"`},
		{"--latency -i 0.05", "", `^\d+ \d+ [\d.]+ \d+\n$`},
	} {
		if got := redisCLI(c.args, c.input); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("redis-cli %s printed:\n%s", c.args, got)
		}
	}
	// The types come in no fixed order, and the opening remarks are each program's own.
	findings := func(text string) []string {
		return slices.DeleteFunc(slices.Sorted(strings.Lines(text)), func(line string) bool { return line[0] == '#' })
	}
	for _, flag := range []string{"--bigkeys", "--memkeys"} {
		_, got, _ := run(t.Context(), "-p "+portOf(addr)+" "+flag, "")
		if want := redisCLI(flag, ""); !slices.Equal(findings(got), findings(want)) || !strings.Contains(got, "Sampled 6 keys") {
			t.Errorf("%s printed:\n%s\nand redis-cli:\n%s", flag, got, want)
		}
	}
}
