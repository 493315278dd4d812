package conformance

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// setForms gives, for each form of a set, a prefix that makes a number a member of one.
func setForms() map[string]string {
	return map[string]string{"intset": "1", "listpack": "m", "hashtable": strings.Repeat("m", 65)}
}

func numbered(prefix string, n int) (members []string) {
	for i := range n {
		members = append(members, prefix+strconv.Itoa(i))
	}
	return members
}

func TestDrawsAreUniform(t *testing.T) {
	const size, draws = 40, 4000
	client := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	for form, prefix := range setForms() {
		members := numbered(prefix, size)
		for _, text := range []string{"SRANDMEMBER s", "SRANDMEMBER s -50", "SRANDMEMBER s 4", "SRANDMEMBER s 20", "SPOP s", "SPOP s 4", "SPOP s 20"} {
			client.Do("DEL", "all")
			client.Do(append(words{"SADD", "all"}, members...)...)
			if got := client.Do("OBJECT", "ENCODING", "all").Text; got != form {
				t.Fatalf("the set is %s, want %s", got, form)
			}
			command, times := words(strings.Fields(text)), map[string]float64{}
			count, _ := command.integer(2)
			each := int(max(count, -count, 1))
			round := slices.Repeat([]words{{"COPY", "all", "s", "REPLACE"}, command}, 10)
			for range draws / each / 10 {
				for pair := range slices.Chunk(pipeline(client, round), 2) {
					drawn := scalars(nil, pair[1])
					if slices.Sort(drawn); len(drawn) != each || count > 0 && len(slices.Compact(slices.Clone(drawn))) != each {
						t.Fatalf("%s on a %s gave %q", text, form, drawn)
					}
					for _, member := range drawn {
						times[member]++
					}
				}
			}
			// With 39 degrees of freedom, chance passes this less than once in a billion.
			const chiSquaredLimit, expected = 125, draws / size
			chiSquared := 0.0
			for _, member := range members {
				excess := times[member] - expected
				chiSquared += excess * excess / expected
			}
			if chiSquared > chiSquaredLimit || len(times) != size {
				t.Errorf("%s on a %s is not uniform: %v", text, form, times)
			}
		}
	}
}

func TestEndlessDrawIsRefused(t *testing.T) {
	client := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	client.Do("SADD", "s", "a")
	if reply := client.Do("SRANDMEMBER", "s", "-9000000000"); !reply.IsError() || !strings.Contains(reply.Text, "at most") {
		t.Errorf("got %.100v", reply)
	}
	if got := len(client.Do("SRANDMEMBER", "s", "-10000").Items); got != 10000 {
		t.Errorf("drew %d members, want 10000", got)
	}
}

// These sets are too large for a loop, so each command is abandoned once and run again.
func TestLargeSets(t *testing.T) {
	const size = 10_000
	client := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	members := numbered("m", size*3/2)
	client.Do(append(words{"SADD", "a"}, members[:size]...)...)
	client.Do(append(words{"SADD", "b"}, members[size/2:]...)...)
	expect := func(what string, got, want []string) {
		t.Helper()
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s gave %d members, which are not the %d expected", what, len(got), len(want))
		}
	}
	for name, want := range map[string][]string{"SINTER": members[size/2 : size], "SUNION": members, "SDIFF": members[:size/2]} {
		expect(name, client.Do(name, "a", "b").Strings(), want)
		client.Do("COPY", "a", "d", "REPLACE")
		client.Do(name+"STORE", "d", "d", "b")
		expect(name+"STORE", client.Do("SMEMBERS", "d").Strings(), want)
	}
	for _, count := range []string{"10", "7000"} {
		var scanned []string
		for cursor := "0"; scanned == nil || cursor != "0"; {
			page := client.Do("SSCAN", "a", cursor, "COUNT", count)
			cursor, scanned = page.Items[0].Text, append(scanned, page.Items[1].Strings()...)
		}
		expect("SSCAN", scanned, members[:size])
	}
	popped := client.Do("SPOP", "a", "9990").Strings()
	expect("SPOP", append(popped, client.Do("SMEMBERS", "a").Strings()...), members[:size])
}
