package metrics

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/resp"
)

func wantLines(t *testing.T, page []byte, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(string(page), "\n"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, page)
		}
	}
}

func infoOf(fields ...string) string { return strings.Join(fields, "\r\n") + "\r\n" }

func TestFieldsBecomeMetrics(t *testing.T) {
	page := Render(infoOf("# Stats", "used_memory:12345678901", "aof_last_write_status:err", "aof_sync_usec:1500",
		"keyspace_hits:3", "keyspace_misses:1", "db2:keys=5,expires=1,avg_ttl=2500", "errorstat_A\"\xff:count=2"), resp.Reply{})
	wantLines(t, page,
		"# TYPE redis_memory_used_bytes gauge", "redis_memory_used_bytes 12345678901", "redis_aof_last_write_status 0",
		"sorrel_journal_sync_seconds_total 0.0015", "sorrel_keyspace_hit_ratio 0.75",
		`redis_db_keys{db="db0"} 0`, `redis_db_keys{db="db2"} 5`, `redis_db_avg_ttl_seconds{db="db2"} 2.5`,
		`redis_errors_total{err="A\\\"\\xff"} 2`)
	if strings.Contains(string(page), "redis_evicted_keys_total") {
		t.Error("a missing field has a metric")
	}
}

func TestEveryHistogramHasTheSameBounds(t *testing.T) {
	ints := func(ns ...int64) (r resp.Reply) {
		for _, n := range ns {
			r.Items = append(r.Items, resp.Reply{N: n})
		}
		return r
	}
	histogram := resp.Reply{Items: []resp.Reply{{}, {N: 10}, {}, ints(2, 4, 132, 9, 17314086, 10)}}
	page := Render(infoOf("cmdstat_get:calls=10,usec=700"), resp.Reply{Items: []resp.Reply{{Text: "get"}, histogram}})
	bucket := func(rest string) string { return `redis_commands_latencies_usec_bucket{cmd="get",le=` + rest }
	wantLines(t, page, bucket(`"1"} 0`), bucket(`"2"} 4`), bucket(`"66"} 4`), bucket(`"132"} 9`), bucket(`"8657043"} 9`), bucket(`"+Inf"} 10`),
		`redis_commands_latencies_usec_sum{cmd="get"} 700`, `redis_commands_latencies_usec_count{cmd="get"} 10`)
}

func TestReplicationAndGroups(t *testing.T) {
	wantLines(t, Render(infoOf("master_host:10.0.0.1", "master_port:6379", "master_link_status:up", "slave_read_only:1",
		"slave0:ip=::1,port=7000,state=online,offset=99,lag=1"), resp.Reply{}),
		`redis_master_link_up{master_host="10.0.0.1",master_port="6379"} 1`,
		`redis_connected_slave_offset_bytes{slave_ip="::1",slave_port="7000",slave_state="online"} 99`)
	wantLines(t, Render(infoOf("group_state:leader", "group_members:2", "group_member0:id=1,address=a:1,voter=1,reachable=0,stored=7"), resp.Reply{}),
		`sorrel_group_state{state="leader"} 1`, "sorrel_group_members 2",
		`sorrel_group_member_reachable{member="a:1"} 0`, `sorrel_group_member_stored_index{member="a:1"} 7`)
}

func TestClusters(t *testing.T) {
	wantLines(t, Render(infoOf("cluster_enabled:1", "cluster_state:fail", "cluster_slots_fail:5461", "cluster_slots_moving:7"), resp.Reply{}),
		"redis_cluster_state 0", "redis_cluster_slots_fail 5461", "sorrel_cluster_slots_moving 7")
}

// A family that is described twice makes a strict parser refuse the whole page.
func TestNoMetricIsDeclaredTwice(t *testing.T) {
	seen := map[string]bool{}
	for _, m := range append(plainMetrics(), primaryMetrics()...) {
		if seen[m.name] {
			t.Errorf("%s is declared twice", m.name)
		}
		seen[m.name] = true
	}
}

func FuzzRender(f *testing.F) {
	f.Add(infoOf("os:a\nb\\", "errorstat_\"\x80:count=1", "db0:keys=1", "db0:keys=2", "used_memory:NaN"))
	const label = `\w+="([ !#-\[\]-~]|\\\\|\\")*"`
	wellFormed := regexp.MustCompile(`^(# (HELP|TYPE) \w+ .+|\w+(\{` + label + `(,` + label + `)*\})? (-?[\d.]+|NaN|[+-]Inf))\n$`)
	f.Fuzz(func(t *testing.T, info string) {
		for line := range strings.Lines(string(Render(info, resp.Reply{}))) {
			if !wellFormed.MatchString(line) {
				t.Fatalf("%q gives %q", info, line)
			}
		}
	})
}
