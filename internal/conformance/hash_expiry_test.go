package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// eachHashForm runs a test on a server whose hashes start packed, and on one where they never are.
func eachHashForm(t *testing.T, test func(t *testing.T, c *testkit.Client, now *clock, heard *recorder)) {
	for form, entries := range map[string]string{"packed": "512", "table": "0"} {
		t.Run(form, func(t *testing.T) {
			now, heard := clockAt(time.UnixMilli(2_000_000_000_000)), new(recorder)
			c := testkit.Dial(t, heard.startHearing(t, server.Options{Now: now.now}))
			expectReply(t, c, "CONFIG SET hash-max-listpack-entries "+entries, "+OK")
			test(t, c, now, heard)
		})
	}
}

// awaitKeyCount waits for the background, without touching any key.
func awaitKeyCount(t *testing.T, c *testkit.Client, want int64) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprint(want, " keys are left"), func() bool { return c.Do("DBSIZE").Int() == want })
}

func TestFieldLivesThroughItsLastMillisecond(t *testing.T) {
	eachHashForm(t, func(t *testing.T, c *testkit.Client, now *clock, heard *recorder) {
		expectReply(t, c, "HSETEX h EX 2 FIELDS 1 a 1", ":1")
		now.advance(999 * time.Millisecond)
		expectReply(t, c, "HTTL h FIELDS 1 a", "[:2]")
		now.advance(time.Millisecond)
		expectReply(t, c, "HTTL h FIELDS 1 a", "[:1]")
		now.advance(time.Second)
		expectReply(t, c, "HGET h a", `"1"`)
		heard.take()
		now.advance(time.Millisecond)
		expectReply(t, c, "HGET h a", "$nil")
		expectReply(t, c, "EXISTS h", ":0")
		events, journal := heard.take()
		if want := []string{eventText("0", "hexpired", "h"), eventText("0", "del", "h")}; !slices.Equal(events, want) {
			t.Errorf("heard %q, want %q", events, want)
		}
		if len(journal) != 2 || !slices.Equal(journal[1], words{"HDEL", "h", "a"}) {
			t.Errorf("the journal has %v, want the field's deletion", journal)
		}
	})
}

func TestExpiredFieldIsAbsentToEveryCommand(t *testing.T) {
	eachHashForm(t, func(t *testing.T, c *testkit.Client, now *clock, _ *recorder) {
		for command, want := range map[string]string{
			"HGET h a": "$nil", "HMGET h a b": `[$nil "2"]`, "HEXISTS h a": ":0", "HSTRLEN h a": ":0", "HLEN h": ":1",
			"HGETALL h": `["b" "2"]`, "HKEYS h": `["b"]`, "HVALS h": `["2"]`, "HSCAN h 0": `["0" ["b" "2"]]`,
			"HRANDFIELD h -3": `["b" "b" "b"]`, "HSET h a 1": ":1", "HSETNX h a 1": ":1", "HINCRBY h a 1": ":1",
			"HINCRBYFLOAT h a 1": `"1"`, "HDEL h a": ":0", "HGETDEL h FIELDS 1 a": "[$nil]", "HTTL h FIELDS 1 a": "[:-2]",
			"HEXPIRE h 9 FIELDS 1 a": "[:-2]", "HPERSIST h FIELDS 1 a": "[:-2]", "HGETEX h PERSIST FIELDS 1 a": "[$nil]",
			"HSETEX h FXX FIELDS 1 a 1": ":0",
		} {
			pipeline(c, []words{{"HSET", "h", "b", "2"}, strings.Fields("HSETEX h PX 10 FIELDS 1 a 41")})
			now.advance(11 * time.Millisecond)
			expectReply(t, c, command, want)
		}
	})
}

func TestUntouchedFieldsExpireInTheBackground(t *testing.T) {
	eachHashForm(t, func(t *testing.T, c *testkit.Client, now *clock, _ *recorder) {
		for _, key := range strings.Fields("soon old moved shortened grown lasting persisted later") {
			expectReply(t, c, "HSETEX "+key+" EX 100 FIELDS 2 a 1 b 2", ":1")
		}
		for command := range strings.SplitSeq("RENAME old renamed; COPY soon copy; COPY soon copy DB 1; MOVE moved 1;"+
			"HEXPIRE shortened 10 FIELDS 2 a b; HSETEX grown KEEPTTL FIELDS 1 a "+strings.Repeat("x", 1000)+";"+
			"EXPIRE lasting 1000; EXPIRE lasting 100000; HPERSIST persisted FIELDS 1 b; HEXPIRE later 1000 FIELDS 1 a", ";") {
			if reply := c.Do(strings.Fields(command)...); reply.IsError() {
				t.Fatalf("%s: %v", command, reply)
			}
		}
		now.advance(11 * time.Second)
		awaitKeyCount(t, c, 7)
		now.advance(90 * time.Second)
		awaitKeyCount(t, c, 2)
		now.advance(900 * time.Second)
		awaitKeyCount(t, c, 1)
		expectReply(t, c, "HGETALL persisted", `["b" "2"]`)
		expectReply(t, c, "SELECT 1", "+OK")
		awaitKeyCount(t, c, 0)
	})
}

func TestManyFieldsFallDueAtOnce(t *testing.T) {
	const fields = 100_000
	now, heard := clockAt(time.UnixMilli(2_000_000_000_000)), new(recorder)
	c := testkit.Dial(t, heard.start(t, server.Options{Now: now.now}))
	c.Do(slices.Concat(strings.Fields("HSETEX read EX 10 FIELDS 100000"), numberedKeys("", "f", 0, fields, "v")[1:])...)
	pipeline(c, []words{{"COPY", "read", "untouched"}, {"COPY", "read", "written"}, {"HSET", "read", "f7", "kept"}})
	heard.take()
	now.advance(11 * time.Second)
	expectReply(t, c, "HGETALL read", `["f7" "kept"]`)
	expectReply(t, c, "HSET written f7 new", ":1")
	expectReply(t, c, "HLEN written", ":1")
	awaitKeyCount(t, c, 2)
	_, journal := heard.take()
	deleted := 0
	for _, command := range journal {
		if command.name() == "hdel" {
			deleted += len(command) - 2
		}
	}
	if deleted != 3*fields-1 {
		t.Errorf("the journal deletes %d fields, want %d", deleted, 3*fields-1)
	}
}
