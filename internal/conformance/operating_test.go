package conformance

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// The replies here describe the server or its connections, so no transcript can hold them.

func infoFields(report string) map[string]string {
	fields := map[string]string{}
	for line := range strings.SplitSeq(report, "\r\n") {
		if name, value, ok := strings.Cut(line, ":"); ok {
			fields[name] = value
		}
	}
	return fields
}

func expectFields(t *testing.T, fields, patterns map[string]string) {
	t.Helper()
	for name, pattern := range patterns {
		if !regexp.MustCompile("^" + pattern + "$").MatchString(fields[name]) {
			t.Errorf("%s is %q, want %q", name, fields[name], pattern)
		}
	}
}

// lastReplyOf sends a pipeline, and returns the reply to its last command.
func lastReplyOf(c *testkit.Client, commands ...string) (last testkit.Reply) {
	for _, command := range commands {
		c.Send(strings.Fields(command)...)
	}
	c.Flush()
	for range commands {
		last = c.Receive()
	}
	return last
}

func TestInfoCountsTheCommandsBeforeIt(t *testing.T) {
	eachDriver(t, func(t *testing.T, driver, addr string) {
		report := lastReplyOf(testkit.Dial(t, addr), "GET early", "nosuch", "CONFIG RESETSTAT",
			"SET a x", "SET b 1 EX 1000", "GET a", "GET a", "GET absent", "GET", "INCR a", "HELLO 4", "INFO all")
		expectFields(t, infoFields(report.Text), map[string]string{
			"multiplexing_api": driver, "connected_clients": "1", "run_id": "[0-9a-f]{40}",
			"keyspace_hits": "2", "keyspace_misses": "1",
			"total_commands_processed": "8", "total_error_replies": "3", "total_connections_received": "0",
			"cmdstat_get":                  `calls=3,usec=\d+,usec_per_call=\d+\.\d\d,rejected_calls=1,failed_calls=0.*`,
			"cmdstat_incr":                 `calls=1,.*,rejected_calls=0,failed_calls=1.*`,
			"latency_percentiles_usec_get": `p50=[\d.]+,p99=[\d.]+,p99\.9=[\d.]+`,
			"errorstat_ERR":                "count=2", "errorstat_NOPROTO": "count=1",
			"db0": `keys=2,expires=1,avg_ttl=(9\d{5}|1000\d{3})`,
		})
	})
}

func TestInfoFollowsMemory(t *testing.T) {
	const size = 32 << 20
	c := testkit.Dial(t, startSubject(t, "net"))
	c.Do("SET", "large", strings.Repeat("x", size))
	fields := infoFields(c.Do("INFO", "memory").Text)
	for _, name := range []string{"used_memory", "used_memory_dataset", "used_memory_peak", "allocator_active"} {
		if bytes, _ := strconv.Atoi(fields[name]); bytes < size {
			t.Errorf("%s is %q with a value of %d bytes", name, fields[name], size)
		}
	}
	expectFields(t, fields, map[string]string{"used_memory_human": `\d+\.\d\dM`, "maxmemory_human": "0B"})
}

func TestInfoHasRedisSectionsAndNames(t *testing.T) {
	redis, sorrel := testkit.Dial(t, startRedis(t)), testkit.Dial(t, startSubject(t, "net"))
	heading := regexp.MustCompile(`# \w+`)
	for _, request := range []string{"INFO", "INFO default", "INFO ALL", "INFO everything", "INFO default commandstats", "INFO keyspace CPU cpu", "INFO nosuch"} {
		want := slices.DeleteFunc(heading.FindAllString(lastReplyOf(redis, request).Text, -1), func(title string) bool {
			return title == "# Keysizes"
		})
		if got := heading.FindAllString(lastReplyOf(sorrel, request).Text, -1); !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", request, got, want)
		}
	}
	known := infoFields(redis.Do("INFO").Text)
	for name := range infoFields(sorrel.Do("INFO").Text) {
		if _, ok := known[name]; !ok && !slices.Contains([]string{"sorrel_version", "go_version", "io_loops", "aof_syncs", "aof_sync_usec"}, name) {
			t.Errorf("Redis has no field %s", name)
		}
	}
}

func TestLatencystatsMatchRedis(t *testing.T) {
	redis, sorrel := testkit.Dial(t, startRedis(t)), testkit.Dial(t, startSubject(t, "auto"))
	micros := regexp.MustCompile(`=\d+\.\d{3}\b`)
	for _, commands := range [][]string{
		{"PING", "CONFIG RESETSTAT", "GET a", "SET", "INCRBY a x"},
		{"CONFIG SET latency-tracking no", "STRLEN a"},
		{"CONFIG SET latency-tracking yes latency-tracking-info-percentiles 1.1234567"},
		{"CONFIG RESETSTAT"},
	} {
		commands = append(commands, "INFO latencystats")
		shape := func(c *testkit.Client) map[string]string {
			return infoFields(micros.ReplaceAllString(lastReplyOf(c, commands...).Text, ""))
		}
		if got, want := shape(sorrel), shape(redis); !maps.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", commands, got, want)
		}
	}
}

func TestSlowlogMatchesRedis(t *testing.T) {
	logOf := func(addr string) (entries []string) {
		c := testkit.Dial(t, addr)
		log := lastReplyOf(c, "CLIENT SETNAME worker", "CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 8",
			"PING dropped", "SLOWLOG RESET", "PING oldest", "PING next", "nosuch", "GET",
			"AUTH default secret", "HELLO 2 AUTH default secret SETNAME other", "CONFIG SET masterauth secret nosuch 1",
			"ECHO "+strings.Repeat("x", 128), "ECHO "+strings.Repeat("x", 129), "MGET"+strings.Repeat(" k", 31), "MGET"+strings.Repeat(" k", 32),
			"CONFIG SET slowlog-log-slower-than -1", "PING unlogged", "SLOWLOG GET -1")
		for _, e := range log.Items {
			if e.Items[4].Text != c.Conn().LocalAddr().String() {
				t.Errorf("entry %v has another client's address", e)
			}
			entries = append(entries, strconv.FormatInt(log.Items[0].Items[0].Int()-e.Items[0].Int(), 10)+e.Items[3].String()+e.Items[5].Text)
		}
		return append(entries, c.Do("SLOWLOG", "LEN").Text, strconv.Itoa(len(c.Do("SLOWLOG", "GET", "3").Items)),
			lastReplyOf(c, "SLOWLOG RESET", "SLOWLOG GET").String())
	}
	want := logOf(startRedis(t))
	eachDriver(t, func(t *testing.T, _, addr string) {
		if got := logOf(addr); !slices.Equal(got, want) {
			t.Errorf("Sorrel:\n%s\nRedis:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
}

func clientFields(line string) map[string]string {
	fields := map[string]string{}
	for field := range strings.FieldsSeq(line) {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	return fields
}

func TestClientListShowsOthers(t *testing.T) {
	eachDriver(t, func(t *testing.T, _, addr string) {
		const crowd = 50 // more than a loop lists
		other := testkit.Dial(t, addr)
		id := lastReplyOf(other, "HELLO 3 SETNAME worker", "SELECT 2", "CLIENT SETINFO lib-name mine\x00hidden", "CLIENT NO-EVICT on", "CLIENT ID").Text
		var c *testkit.Client
		for range crowd {
			c = testkit.Dial(t, addr)
			c.Do("PING")
		}
		lines := strings.Split(strings.TrimSuffix(c.Do("CLIENT", "LIST").Text, "\n"), "\n")
		if len(lines) != crowd+1 {
			t.Fatalf("CLIENT LIST has %d lines, want %d", len(lines), crowd+1)
		}
		for _, line := range []string{lines[0], c.Do("CLIENT", "LIST", "ID", id, "999999").Text} {
			expectFields(t, clientFields(line), map[string]string{
				"id": id, "addr": other.Conn().LocalAddr().String(), "laddr": addr, "name": "worker", "flags": "e",
				"db": "2", "resp": "3", "lib-name": "mine", "cmd": `client\|id`, "tot-cmds": "5",
			})
		}
		expectFields(t, clientFields(lastReplyOf(other, "RESET", "CLIENT INFO").Text), map[string]string{
			"name": "", "flags": "N", "db": "0", "resp": "2", "lib-name": "mine", "cmd": `client\|info`,
		})
	})
}

func TestClientKill(t *testing.T) {
	eachDriver(t, func(t *testing.T, _, addr string) {
		c := testkit.Dial(t, addr)
		for _, form := range []struct{ filter, want string }{
			{"{addr}", "+OK"}, {"ID {id}", ":1"}, {"ADDR {addr} TYPE normal", ":1"}, {"LADDR " + addr, ":1"}, {"USER default", ":1"},
		} {
			victim := testkit.Dial(t, addr)
			filter := strings.NewReplacer("{addr}", victim.Conn().LocalAddr().String(), "{id}", victim.Do("CLIENT", "ID").Text).Replace(form.filter)
			if got := lastReplyOf(c, "CLIENT KILL "+filter).String(); got != form.want {
				t.Errorf("CLIENT KILL %s gave %s, want %s", filter, got, form.want)
			}
			if reply, err := victim.TryDo("PING"); err == nil {
				t.Errorf("after CLIENT KILL %s, the victim got %v", filter, reply)
			}
			if list := c.Do("CLIENT", "LIST").Text; strings.Count(list, "\n") != 1 {
				t.Errorf("after CLIENT KILL %s, the clients are:\n%s", filter, list)
			}
		}
		if got := c.Do("CLIENT", "KILL", "SKIPME", "no").Int(); got != 1 {
			t.Errorf("a client that killed itself was told of %d", got)
		}
		if reply, err := c.TryDo("PING"); err == nil {
			t.Errorf("a client that killed itself got %v", reply)
		}
	})
}

// The race detector is this test's other judge.
func TestReportsWhileOthersWork(t *testing.T) {
	const rounds = 100
	eachDriver(t, func(t *testing.T, _, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("CONFIG", "SET", "slowlog-log-slower-than", "0", "slowlog-max-len", "4")
		var workers sync.WaitGroup
		for _, request := range []words{{"INCR", "n"}, {"INFO", "all"}, {"CLIENT", "LIST"}, {"HELLO", "3", "SETNAME", "x"}, {"SLOWLOG", "GET"}} {
			worker := testkit.Dial(t, addr)
			workers.Go(func() {
				for range rounds {
					if reply, err := worker.TryDo(request...); err != nil || reply.IsError() {
						t.Errorf("%v: %v, %v", request, reply, err)
						return
					}
				}
			})
		}
		workers.Wait()
		// A reply is sent only once its command is counted.
		count := "calls=" + strconv.Itoa(rounds) + ",.*"
		expectFields(t, infoFields(c.Do("INFO", "commandstats").Text), map[string]string{
			"cmdstat_incr": count, "cmdstat_info": count, "cmdstat_client|list": count, "cmdstat_slowlog|get": count,
		})
	})
}
