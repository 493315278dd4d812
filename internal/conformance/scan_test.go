package conformance

import (
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// numberedKeys returns a command on the keys prefix<from> to prefix<to-1>, each followed by suffix.
func numberedKeys(name, prefix string, from, to int, suffix ...string) words {
	command := words{name}
	for i := from; i < to; i++ {
		command = append(append(command, prefix+strconv.Itoa(i)), suffix...)
	}
	return command
}

func TestScanSurvivesGrowthAndShrinking(t *testing.T) {
	const lasting, perCall, callsPerWave = 5000, 10_000, 30
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	c.Do(numberedKeys("MSET", "lasting", 0, lasting, "v")...)
	seen, calls := map[string]int{}, 0
	for cursor := "0"; calls == 0 || cursor != "0"; calls++ {
		reply := c.Do("SCAN", cursor, "MATCH", "lasting*", "COUNT", "1000")
		cursor = reply.Items[0].Text
		if _, err := strconv.ParseUint(cursor, 10, 53); err != nil {
			t.Fatalf("a JavaScript number cannot hold the cursor: %v", err)
		}
		for _, key := range reply.Items[1].Strings() {
			seen[key]++
		}
		if from := calls % callsPerWave * perCall; calls/callsPerWave%2 == 0 {
			c.Do(numberedKeys("MSET", "passing", from, from+perCall, "v")...)
		} else {
			c.Do(numberedKeys("DEL", "passing", from, from+perCall)...)
		}
	}
	if calls < 2*callsPerWave {
		t.Errorf("the walk ended after %d calls, before the tables had grown and shrunk", calls)
	}
	for i := range lasting {
		if key := "lasting" + strconv.Itoa(i); seen[key] != 1 {
			t.Fatalf("%s came %d times", key, seen[key])
		}
	}
}

func TestWalksThatLeaveTheLoop(t *testing.T) {
	const keys = 20_000
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	long := strings.Repeat("a", 2000)
	c.Do("SET", long, "v")
	if got := c.Do("KEYS", "*"+long[:1000]).Strings(); len(got) != 1 || got[0] != long {
		t.Errorf("a costly pattern found %d keys, want the one", len(got))
	}
	c.Do(numberedKeys("MSET", "k", 0, keys, "v")...)
	for _, found := range []testkit.Reply{c.Do("KEYS", "k*"), c.Do("SCAN", "0", "MATCH", "k*", "COUNT", "99999").Items[1]} {
		distinct := map[string]bool{}
		for _, key := range found.Strings() {
			distinct[key] = true
		}
		if len(found.Items) != keys || len(distinct) != keys {
			t.Errorf("got %d keys, %d of them distinct, want %d", len(found.Items), len(distinct), keys)
		}
	}
}
