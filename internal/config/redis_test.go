package config

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func sorrelOnly(name string) bool {
	return name == "slowlog-lines-per-second" || name == "io-driver" || name == "io-loops" || strings.HasPrefix(name, "group") ||
		strings.HasPrefix(name, "http-")
}

// likeTheTestsRedis returns testkit's flags, and Redis's default where Sorrel has another.
func likeTheTestsRedis() []string {
	return []string{"--save", "", "--appendonly", "no", "--appendfsync", "everysec", "--maxmemory", "0"}
}

func redisGet(redis *testkit.Client, patterns ...string) map[string]string {
	found := make(map[string]string)
	reply := redis.Do(append([]string{"CONFIG", "GET"}, patterns...)...)
	for pair := range slices.Chunk(reply.Strings(), 2) {
		found[pair[0]] = pair[1]
	}
	return found
}

func sorrelGet(st *Store, patterns ...string) map[string]string {
	found := make(map[string]string)
	for _, pair := range st.Get(patterns...) {
		if !sorrelOnly(pair.Name) {
			found[pair.Name] = pair.Value
		}
	}
	return found
}

// asReply renders Set's result as testkit renders Redis's reply.
func asReply(err error) string {
	if err == nil {
		return "+OK"
	}
	return "-ERR " + err.Error()
}

func TestGetAgreesWithRedis(t *testing.T) {
	redis, st := testkit.Dial(t, testkit.StartRedis(t)), mustLoad(t, likeTheTestsRedis()...)
	for _, patterns := range [][]string{
		{"*"}, slices.Collect(maps.Keys(byName)), {"HZ"}, {"H?"}, {"hz", "HZ", "h?"}, {"key-load*"},
		{"KEY-load-delay"}, {`h\z`}, {""}, {"*ziplist*", "slave*"}, {"include", "list-max-ziplist-value"},
	} {
		got, want := sorrelGet(st, patterns...), redisGet(redis, patterns...)
		for _, differs := range []string{"port", "bind", "dir", "logfile", "loglevel", "maxmemory-clients", "cluster-require-full-coverage"} {
			if _, ok := want[differs]; ok {
				want[differs] = st.Current().text[differs]
			}
		}
		if len(got) != len(want) {
			t.Errorf("%.3q: %d names, Redis has %d", patterns[0], len(got), len(want))
		}
		for name, value := range want {
			if actual, ok := got[name]; !ok || actual != value {
				t.Errorf("%s is %q (listed: %v), in Redis %q", name, actual, ok, value)
			}
		}
	}
}

// probes returns good and bad values for s.
func probes(s *setting) []string {
	values := strings.Split("|0|1|2|5|-1|-2|+1|01|-0| 1|1 2|1.5|100|101|300|512|1000|1001|65535|65536|"+
		"2147483647|2147483648|-2147483649|4294967296|9223372036854775807|9223372036854775808|"+
		"99999999999999999999|k|1b|1K|1kb|2m|2MB|1g|1gb|1t|1 k|10%|0%|101%|-1%|yes|NO|zz|a/b|a_b|a,b|é", "|")
	for i, choice := range strings.Split(s.kind.doc, "`") {
		if i%2 == 1 {
			values = append(values, choice, strings.ToUpper(choice))
		}
	}
	return append(values, strings.Split(map[string]string{
		"save": "1 0|0 1|1 -1| 1 1|1  1|01 +2|1 1 |1 x|1 |1 2 3 4|99999999999999999999 1",
		"client-output-buffer-limit": "master 1 1 1|PUBSUB 1kb 1m +01|replica 1 2 3 pubsub 4 5 6|slave x 1 1|" +
			"slave 1 1 -1|slave 1 1 1k|slave 1 1 ",
		"oom-score-adj-values":              "1 2 2001|-2000 +2 01|a b c|1 2 3 4|1 2 ",
		"latency-tracking-info-percentiles": "1e1 99.99999999 1.1234567|nan|inf|1  2|.5 +5.|1_0",
		"notify-keyspace-events":            "KEA|Ag$lshzxetdmnKE|g$lshzxetd|g$lshzxetda|$EIKSTVacdehlmnostxz|Aoc",
		"shutdown-on-sigint":                "save nosave|force now SAVE|default now|now now",
		"cluster-slot-stats-enabled":        "net cpu|mem cpu|no net|yes cpu",
		"cluster-announce-hostname":         strings.Repeat("a", 255) + "|" + strings.Repeat("a", 256),
		"cluster-announce-ip":               "::1|a:b|" + strings.Repeat("a", 45) + "|" + strings.Repeat("a", 46),
		"proc-title-template":               "{x}|{title|{{|}| |{port}{tls-port}{config-file}|{server-mode}{unixsocket}",
		"masterauth":                        "a\x00b",
		"masteruser":                        "a\x00b",
	}[s.name], "|")...)
}

// dependsOnMachine reports whether Redis would act on the value rather than
// only store it: by listening, loading a locale or raising its file limit.
func dependsOnMachine(s *setting, value string) bool {
	_, err := s.kind.parse(strings.Split(value, " "), s.def)
	switch s.name {
	case "maxmemory":
		return strings.HasSuffix(value, "%")
	case "port", "tls-port", "tls-cluster", "tls-replication", "maxclients", "appendonly", "activedefrag":
		return err == nil
	}
	return s.name == "bind" || s.name == "locale-collate"
}

func TestSetAgreesWithRedis(t *testing.T) {
	redis := testkit.Dial(t, testkit.StartRedis(t))
	redis.Do("CLIENT", "NO-EVICT", "on")
	st := mustLoad(t, likeTheTestsRedis()...)
	initial := st.Current()
	for name, s := range byName {
		if sorrelOnly(name) {
			continue
		}
		before := redisGet(redis, name)[name]
		for _, value := range probes(s) {
			wrapsInRedis := name == "maxmemory-clients" && value == "99999999999999999999"
			if wrapsInRedis || strings.EqualFold(value, "auto") && name == "maxmemory-clients" || dependsOnMachine(s, value) {
				continue
			}
			// In one batch, so that "timeout 1" is never in force between two.
			redis.Send("CONFIG", "SET", name, value)
			redis.Send("CONFIG", "GET", name)
			redis.Send("CONFIG", "SET", name, before)
			redis.Flush()
			wantReply, want := redis.Receive(), redis.Receive().Field(name).Text
			redis.Receive()

			st.current.Store(initial)
			err := st.Set([]Pair{{name, value}})
			got := s.shown(st.Current())
			if _, refused := errors.AsType[feature](err); refused {
				got, err = s.kind.parse(wordsOf(s, value), s.def)
			}
			if asReply(err) != wantReply.Raw[:len(wantReply.Raw)-2] {
				t.Errorf("%s %q: %s, Redis says %s", name, value, asReply(err), wantReply)
			} else if err == nil && got != want {
				t.Errorf("%s %q: became %q, in Redis %q", name, value, got, want)
			}
		}
	}
}

func TestSetOfSeveralAgreesWithRedis(t *testing.T) {
	redis, st := testkit.Dial(t, testkit.StartRedis(t)), mustLoad(t)
	for _, line := range []string{
		"nope 1", "hz 1 HZ 2", "lua-time-limit 1 busy-reply-threshold 2", "LUA-time-limit x", "Databases 1 nope 1",
		"hz x nope 1", "hz x databases 1", "hz 20 DIR x", "hz 20 timeout x", "include x", "list-max-ziplist-value 1",
		"hz 30 slowlog-max-len 7", "array-sparse-kmin 20 array-sparse-kmax 30", "array-sparse-kmax 30 array-sparse-kmin 20",
	} {
		want := redis.Do(strings.Fields("CONFIG SET " + line)...).String()
		if got := asReply(st.Set(pairs(line))); got != want {
			t.Errorf("%s: %s, Redis says %s", line, got, want)
		}
		names := []string{"hz", "lua-*", "slowlog-*", "array-*"}
		if got, want := sorrelGet(st, names...), redisGet(redis, names...); !maps.Equal(got, want) {
			t.Errorf("after %s: %v, Redis has %v", line, got, want)
		}
	}
}

// CONFIG SET cannot show which values these accept. A last flag that is always
// wrong makes Redis judge the one before it without ever starting.
func TestStartOnlySettingsAgreeWithRedis(t *testing.T) {
	testkit.StartRedis(t) // checks the version
	program, dir := testkit.Program(t, "redis-server"), t.TempDir()
	for _, s := range settings {
		if !s.is(immutable) && s.name != "dbfilename" || sorrelOnly(s.name) {
			continue
		}
		for _, value := range []string{"", "zz", "a/b", "-1", "8", "YES", "no one", "localhost 65536"} {
			if s.name == "logfile" && value == "a/b" {
				continue // Sorrel opens its log later
			}
			args := []string{"--" + s.name, value, "--hz", "never"}
			cmd := exec.CommandContext(t.Context(), program, args...)
			cmd.Dir = dir
			out, _ := cmd.CombinedOutput()
			lines := strings.Split(strings.TrimSpace(string(out)), "\n")
			want := lines[len(lines)-1]
			if _, err := Load(args, nil); err == nil || !strings.HasSuffix(err.Error(), ": "+want) {
				t.Errorf("%s %q: %v, Redis says %s", s.name, value, err, want)
			}
		}
	}
}

func TestFilesAndFlagsAgreeWithRedis(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "conf.d/1.conf", "hz 11\nslowlog-max-len 1\n")
	write(t, dir, "conf.d/2.conf", "hz 12\n")
	write(t, dir, "conf.d/.3.conf", "acllog-max-len 13\n")
	file := write(t, dir, "main.conf", strings.Join([]string{
		"dir " + quote(dir), "include conf.d/*.conf", "include none*", "\t # comment \"", "\vTIMEOUT \f 700\r",
		`masterauth "a\x41\x00\n\q\xZZ\\"`, `masteruser 'a\'b\n"'`, `ignore-warnings a"b c"`, "tls-ciphers a\vb",
		"client-output-buffer-limit replica 1k 2kb 3", `client-output-buffer-limit "pubsub 4 5 6"`,
		"hash-max-ziplist-value 1KB", "list-max-ziplist-entries 1", "lua-replicate-commands yes", "io-threads-do-reads no",
		"unixsocketperm 0770", "slaveof NO ONE", "cluster-slot-stats-enabled mem cpu", "oom-score-adj relative",
	}, "\n"))
	args := []string{
		"--save", "--save", "1000", "2000", "--save", "3000 4000", "--include", file, "--DATABASES 3",
		"--tls-ciphersuites", "--hz", "--tls-protocols", "-", "--tls-cert-file 'a b'", "--oom-score-adj-values 1", "2", "3",
	}
	want := redisGet(testkit.Dial(t, testkit.StartRedis(t, args...)), "*")
	got := sorrelGet(mustLoad(t, append(likeTheTestsRedis(), args...)...), "*")
	for name := range want {
		if got[name] != want[name] && !slices.Contains([]string{"port", "bind", "logfile", "loglevel", "maxmemory-clients", "cluster-require-full-coverage"}, name) {
			t.Errorf("%s is %q, in Redis %q", name, got[name], want[name])
		}
	}
}

// The stock file is the one installed beside redis-server. SORREL_REDIS_CONFS
// may name a directory of more, such as other versions' and distributions'.
func TestStockFilesLoad(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(filepath.Dir(testkit.Program(t, "redis-server")), "../etc/redis.conf"))
	if dir := os.Getenv("SORREL_REDIS_CONFS"); dir != "" {
		more, _ := filepath.Glob(filepath.Join(dir, "*.conf"))
		paths = append(paths, more...)
	}
	if len(paths) == 0 {
		testkit.Missing(t, "no stock redis.conf found; set SORREL_REDIS_CONFS to a directory of them")
	}
	for _, path := range paths {
		if err := mustLoad(t, path, "--save", "", "--dir", t.TempDir()).Check(); err != nil {
			t.Error(err)
		}
	}
}
