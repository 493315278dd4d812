package conformance

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func expectReply(t *testing.T, c *testkit.Client, command, want string) {
	t.Helper()
	if got := c.Do(strings.Fields(command)...).String(); got != want {
		t.Errorf("%s: got %s, want %s", command, got, want)
	}
}

func TestKeyLivesThroughItsLastMillisecond(t *testing.T) {
	now := clockAt(time.UnixMilli(2_000_000_000_000))
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{Now: now.now}))
	expectReply(t, c, "SET k v EX 2", "+OK")
	now.advance(500 * time.Millisecond)
	expectReply(t, c, "TTL k", ":2")
	now.advance(time.Millisecond)
	expectReply(t, c, "TTL k", ":1")
	now.advance(1499 * time.Millisecond)
	expectReply(t, c, "PTTL k", ":0")
	expectReply(t, c, "GET k", `"v"`)
	now.advance(time.Millisecond)
	expectReply(t, c, "GET k", "$nil")
}

func TestExpiredKeyIsAbsentToEveryCommand(t *testing.T) {
	now := clockAt(time.UnixMilli(2_000_000_000_000))
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{Now: now.now}))
	for command, want := range map[string]string{
		"GET k": "$nil", "MGET k": "[$nil]", "GETEX k PERSIST": "$nil", "GETDEL k": "$nil", "STRLEN k": ":0",
		"SET k v XX": "$nil", "SETNX k v": ":1", "MSETNX k v": ":1", "APPEND k x": ":1", "INCR k": ":1",
		"EXISTS k": ":0", "TYPE k": "+none", "TTL k": ":-2", "DEL k": ":0", "PERSIST k": ":0", "EXPIRE k 9": ":0",
		"RENAME k j": "-ERR no such key", "COPY k j": ":0", "MOVE k 1": ":0", "OBJECT ENCODING k": "$nil",
		"KEYS *": "[]", "SCAN 0": `["0" []]`, "RANDOMKEY": "$nil",
	} {
		expectReply(t, c, "SET k 41 PX 10", "+OK")
		now.advance(11 * time.Millisecond)
		expectReply(t, c, command, want)
	}
}

func TestUntouchedKeysExpireInTheBackground(t *testing.T) {
	const each = 3000
	now, heard := clockAt(time.UnixMilli(2_000_000_000_000)), new(recorder)
	c := testkit.Dial(t, heard.startHearing(t, server.Options{Now: now.now}))
	commands := []words{{"SELECT", "1"}}
	for i := range each {
		n := strconv.Itoa(i)
		commands = append(commands,
			words{"SET", "soon" + n, "v", "EX", "10"},
			words{"SET", "shortened" + n, "v", "EX", "1000"}, words{"EXPIRE", "shortened" + n, "10"},
			words{"SET", "old" + n, "v", "EX", "10"}, words{"RENAME", "old" + n, "renamed" + n},
			words{"SET", "later" + n, "v", "EX", "10"}, words{"EXPIRE", "later" + n, "1000"},
			words{"SET", "kept" + n, "v", "EX", "10"}, words{"PERSIST", "kept" + n})
	}
	pipeline(c, append(commands, words{"SWAPDB", "1", "2"}, words{"SELECT", "2"}))
	heard.take()
	for _, stage := range []struct{ expired, left int }{{3 * each, 2 * each}, {each, each}} {
		now.advance(600 * time.Second)
		awaitKeyCount(t, c, int64(stage.left))
		events, _ := heard.take()
		if len(events) != stage.expired || slices.ContainsFunc(events, func(e string) bool { return !strings.HasPrefix(e, "expired 2 ") }) {
			t.Errorf("heard %d events, want %d expiries: %.200v", len(events), stage.expired, strings.Join(events, ", "))
		}
	}
}

func TestIdleTimeCountsFromTheLastUse(t *testing.T) {
	now := clockAt(time.UnixMilli(2_000_000_000_000))
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{Now: now.now}))
	for command, want := range map[string]string{
		"GET k": ":0", "TOUCH k": ":0", "STRLEN k": ":0", "SETNX k v": ":0", "EXPIRE k 100": ":0",
		"EXISTS k": ":7", "TYPE k": ":7", "TTL k": ":7", "OBJECT ENCODING k": ":7", "MEMORY USAGE k": ":7", "SCAN 0": ":7",
	} {
		expectReply(t, c, "SET k v", "+OK")
		now.advance(7 * time.Second)
		c.Do(strings.Fields(command)...)
		if got := c.Do("OBJECT", "IDLETIME", "k").String(); got != want {
			t.Errorf("idle time after %s: got %s, want %s", command, got, want)
		}
	}
}
