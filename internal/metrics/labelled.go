package metrics

import (
	"slices"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
)

func (p *page) identity() {
	p.add(gauge("redis_up", "Always 1."), 1)
	var labels []string
	for _, name := range []string{"maxmemory_policy", "os", "process_id", "redis_mode", "redis_version", "role", "run_id", "sorrel_version", "tcp_port"} {
		labels = append(labels, name, p.info.values[name])
	}
	p.add(gauge("redis_instance_info", "Always 1; the labels describe the server."), 1, labels...)
}

func (p *page) hitRatio() {
	hits, _ := parseValue(p.info.values["keyspace_hits"])
	misses, _ := parseValue(p.info.values["keyspace_misses"])
	if hits+misses > 0 {
		p.add(gauge("sorrel_keyspace_hit_ratio", "The share of all reads that found their key."), hits/(hits+misses))
	}
}

func (p *page) databases() {
	rows := p.info.rows("db")
	if len(rows) == 0 || rows[0].id != "0" { // INFO leaves out an empty database, but an alert needs the 0
		rows = slices.Insert(rows, 0, row{"0", map[string]string{"keys": "0", "expires": "0"}})
	}
	p.table(rows, func(r row) []string { return []string{"db", "db" + r.id} },
		plain{"keys", asIs, gauge("redis_db_keys", "Keys in a database.")},
		plain{"expires", asIs, gauge("redis_db_keys_expiring", "Keys with an expiry.")},
		plain{"avg_ttl", millisPerSecond, gauge("redis_db_avg_ttl_seconds", "The mean time that those have left.")})
}

func (p *page) commands() {
	p.table(p.info.rows("cmdstat_"), func(r row) []string { return []string{"cmd", r.id} },
		plain{"calls", asIs, counter("redis_commands_total", "Calls of a command.")},
		plain{"usec", microsPerSecond, counter("redis_commands_duration_seconds_total", "Time spent in a command.")},
		plain{"rejected_calls", asIs, counter("redis_commands_rejected_calls_total", "Calls refused before they ran.")},
		plain{"failed_calls", asIs, counter("redis_commands_failed_calls_total", "Calls that ran and gave an error.")})
	p.table(p.info.rows("errorstat_"), func(r row) []string { return []string{"err", r.id} },
		plain{"count", asIs, counter("redis_errors_total", "Error replies by their code.")})
}

// latencyBuckets is how many bounds a histogram has. They double from a microsecond to about nine seconds.
const latencyBuckets = 24

// latencies fills in the bounds that LATENCY HISTOGRAM skips, since histograms add up only if they have the same ones.
func (p *page) latencies(histograms resp.Reply) {
	f := family{"redis_commands_latencies_usec", "histogram", "Calls of a command by their microseconds."}
	spent := map[string]float64{}
	for _, r := range p.info.rows("cmdstat_") {
		spent[r.id], _ = parseValue(r.values["usec"])
	}
	for entry := range slices.Chunk(histograms.Items, 2) {
		command, fields := entry[0].Text, entry[1].Items
		calls, steps, within := float64(fields[1].N), fields[3].Items, int64(0)
		for i := range latencyBuckets {
			power := 1024 * time.Nanosecond << i
			bound := (power + power/128 - 1).Microseconds()
			for ; len(steps) > 0 && steps[0].N <= bound; steps = steps[2:] {
				within = steps[1].N
			}
			p.addPart(f, "_bucket", float64(within), "cmd", command, "le", strconv.FormatInt(bound, 10))
		}
		p.addPart(f, "_bucket", calls, "cmd", command, "le", "+Inf")
		p.addPart(f, "_sum", spent[command], "cmd", command)
		p.addPart(f, "_count", calls, "cmd", command)
	}
}

func (p *page) replication() {
	if host, ok := p.info.values["master_host"]; ok {
		p.plain(primaryMetrics(), "master_host", host, "master_port", p.info.values["master_port"])
	}
	p.table(p.info.rows("slave"),
		func(r row) []string {
			return []string{"slave_ip", r.values["ip"], "slave_port", r.values["port"], "slave_state", r.values["state"]}
		},
		plain{"offset", asIs, gauge("redis_connected_slave_offset_bytes", "How much of the stream a replica has confirmed.")},
		plain{"lag", asIs, gauge("redis_connected_slave_lag_seconds", "Time since a replica last confirmed any.")})
}

func (p *page) group() {
	state, ok := p.info.values["group_state"]
	if !ok {
		return
	}
	p.add(gauge("sorrel_group_state", "Always 1; the label is this node's state."), 1, "state", state)
	perMember := []plain{
		{"voter", asIs, gauge("sorrel_group_member_voter", "Whether a member votes.")},
		{"reachable", asIs, gauge("sorrel_group_member_reachable", "Whether this node reaches a member.")},
	}
	if state == "leader" {
		perMember = append(perMember, plain{"stored", asIs, gauge("sorrel_group_member_stored_index", "The last index on a member's disk.")})
	}
	p.table(p.info.rows("group_member"), func(r row) []string { return []string{"member", r.values["address"]} }, perMember...)
}
