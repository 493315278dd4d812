package command

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// leavesLoop reports whether a loop declines to run a request.
func (s *socketless) leavesLoop(t *testing.T, c *Client, request string) bool {
	t.Helper()
	x := s.Borrow()
	defer s.Return(x)
	if err := x.Queue(c, []byte(request+"\r\n")); err != nil {
		t.Fatal(err)
	}
	x.Start()
	defer x.Finish()
	_, err := x.Run(c, new(resp.Writer), 0, 1, &Allowance{ReplyBytes: math.MaxInt, Work: math.MaxInt})
	_, left := errors.AsType[*engine.Retry](err)
	return left
}

func TestCostlyWorkOnCollectionsLeavesTheLoop(t *testing.T) {
	s := newSocketless(t, "--hash-max-listpack-entries", "5000", "--set-max-listpack-entries", "5000", "--zset-max-listpack-entries", "5000")
	c := s.connect(t)
	many := func(n int, format string) string {
		var args strings.Builder
		for i := range n {
			fmt.Fprintf(&args, format, i)
		}
		return args.String()
	}
	for _, fill := range []string{"HSET h" + many(5000, " f%d v"), "ZADD z" + many(5000, " 1 m%d"), "ZADD large" + many(5001, " 1 m%d")} {
		if reply, err := s.do(c, fill); err != nil || !strings.HasPrefix(reply, ":500") {
			t.Fatal(reply, err)
		}
	}
	if reply, err := s.do(c, "ZADD long 1 "+strings.Repeat("x", 50_000)); err != nil || reply != ":1\r\n" {
		t.Fatal(reply, err)
	}
	for request, want := range map[string]bool{
		"ZINTER 101 long" + strings.Repeat(" large", 100): true,
		"HSET h f v":                        true,
		"ZADD z 1 m":                        true,
		"HSET a" + many(1000, " f%d v"):     true,
		"SADD b" + many(1000, " m%d"):       true,
		"ZADD c" + many(1000, " 1 m%d"):     true,
		"ZRANGESTORE d large 0 2000 REV":    true,
		"ZRANGESTORE e large 0 2000":        false,
		"HSET f" + many(100, " f%d v"):      false,
		"SADD g" + many(100, " m%d"):        false,
		"ZADD large" + many(1000, " 2 m%d"): false,
	} {
		if got := s.leavesLoop(t, c, request); got != want {
			t.Errorf("%.40s: leaves the loop: %v", request, got)
		}
	}
}
