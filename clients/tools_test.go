package clients

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestRedisCLI(t *testing.T) {
	port := startServer(t)
	for _, c := range []struct{ args, input, want string }{
		{"PING", "", "PONG\n"},
		{"-x SET greeting", "hello\nworld", "OK\n"},
		{"--no-raw GET greeting", "", `"hello\nworld"` + "\n"},
		{"-3 --no-raw CONFIG GET databases", "", `1# "databases" => "16"` + "\n"},
		{"-n 2", "INCR n\nINCRBY n 9\nDBSIZE\n", "1\n10\n1\n"},
		{"--pipe", strings.Repeat("INCR piped\r\n", 5000), "errors: 0, replies: 5000\n"},
		{"--scan --pattern gr*", "", "greeting\n"},
		{"INFO server", "", "redis_version:8.8.0\r\n"},
	} {
		if got := runTool(t, "redis-cli", port, c.args, c.input); !strings.Contains(got, c.want) {
			t.Errorf("redis-cli %s printed %q, want %q", c.args, got, c.want)
		}
	}
}

func TestRedisBenchmark(t *testing.T) {
	for _, options := range []string{"", "-P 16 -3"} {
		port := startServer(t)
		got := runTool(t, "redis-benchmark", port, "-t set,get,incr,mset -n 1600 --csv "+options, "")
		if lines := strings.Count(got, "\n"); lines != 5 {
			t.Errorf("with %q, want a heading and four results:\n%s", options, got)
		}
		// Requests in flight at the end may add to the count.
		if n := testkit.Dial(t, loopback(port)).Do("INCRBY", "counter:__rand_int__", "0"); n.Int() < 1600 {
			t.Errorf("with %q, the counter reached only %v", options, n)
		}
	}
}

// runTool returns a tool's output, and fails the test on any sign of a warning.
func runTool(t *testing.T, name, port, args, input string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, testkit.Program(t, name), strings.Fields("-h 127.0.0.1 -p "+port+" "+args)...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	stdout, err := cmd.Output()
	if err != nil || stderr.Len() > 0 || strings.Contains(strings.ToLower(string(stdout)), "warning") {
		t.Errorf("%s %s: error %v\n%s%s", name, args, err, stdout, stderr.String())
	}
	return string(stdout)
}
