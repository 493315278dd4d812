package command

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/slowlog"
	"github.com/sorreldb/sorrel/internal/stats"
)

func (r *infoReport) threads() {
	_, loops := r.in.host.Driver()
	for i := range loops {
		done := r.in.executors[i].meter.workDone()
		r.line("io_thread_%d:reads=%d,writes=%d", i, done.Reads, done.Writes)
	}
}

func (r *infoReport) stats() {
	done, rates, keys := r.in.workDone(), r.in.watcher.rates(r.in.Uptime()), r.in.engineTotalsSinceReset()
	accepted, rejected := r.in.clients.admissions()
	errors, _ := r.in.errors.Read()
	var slow slowlog.Total
	for _, s := range r.in.slow.Totals() {
		slow = slow.Plus(s)
	}
	r.field("total_connections_received", accepted)
	r.field("total_commands_processed", done.commands)
	r.field("instantaneous_ops_per_sec", int64(rates.commands))
	r.field("total_net_input_bytes", done.BytesIn)
	r.field("total_net_output_bytes", done.BytesOut)
	links := r.in.replication.Stats()
	r.field("total_net_repl_input_bytes", links.BytesIn)
	r.field("total_net_repl_output_bytes", links.BytesOut)
	r.decimal("instantaneous_input_kbps", rates.bytesIn/1024)
	r.decimal("instantaneous_output_kbps", rates.bytesOut/1024)
	r.field("rejected_connections", rejected)
	r.field("sync_full", links.FullCopies)
	r.field("sync_partial_ok", links.Resumed)
	r.field("sync_partial_err", links.NotResumed)
	r.field("expired_subkeys", keys.ExpiredElements)
	r.field("expired_keys", keys.Expired)
	r.field("evicted_keys", keys.Evicted)
	r.field("evicted_clients", r.in.clientMemory.evictions.Load())
	r.field("evicted_scripts", r.in.lua.Scripts.Evictions.Load())
	excess, _ := r.in.engine.Excess()
	r.field("total_eviction_exceeded_time", keys.excess.Milliseconds())
	r.field("current_eviction_exceeded_time", excess.Milliseconds())
	r.field("keyspace_hits", keys.Hits)
	r.field("keyspace_misses", keys.Misses)
	r.field("pubsub_channels", r.in.broker.Count(pubsub.Channel))
	r.field("pubsub_patterns", r.in.broker.Count(pubsub.Pattern))
	r.field("pubsubshard_channels", r.in.broker.Count(pubsub.Shard))
	r.zero("latest_fork_usec", "total_forks")
	r.field("migrate_cached_sockets", r.in.links.Len())
	tracked := r.in.tracking.Census()
	r.field("tracking_total_keys", tracked.Keys)
	r.field("tracking_total_items", tracked.Items)
	r.field("tracking_total_prefixes", tracked.Prefixes)
	r.field("total_error_replies", errors)
	r.field("total_reads_processed", done.Reads)
	r.field("total_writes_processed", done.Writes)
	r.field("client_query_buffer_limit_disconnections", r.in.QueryLimitDrops.Load())
	r.field("client_output_buffer_limit_disconnections", r.in.OutputLimitDrops.Load())
	r.field("slowlog_commands_count", slow.Count)
	r.decimal("slowlog_commands_time_ms_max", inUnits(slow.Longest, time.Millisecond))
	r.decimal("slowlog_commands_time_ms_sum", inUnits(slow.Sum, time.Millisecond))
	denials := &r.in.access.log
	r.field("acl_access_denied_auth", denials.Total(acl.DeniedLogin))
	r.field("acl_access_denied_cmd", denials.Total(acl.DeniedCommand))
	r.field("acl_access_denied_key", denials.Total(acl.DeniedKey))
	r.field("acl_access_denied_channel", denials.Total(acl.DeniedChannel))
	r.field("acl_access_denied_tls_cert", denials.Total(acl.DeniedCertificate))
}

func (r *infoReport) commandStats() {
	slow := r.in.slow.Totals()
	for id, s := range r.in.commandTotals() {
		if s == (stats.Calls{}) {
			continue
		}
		command, slowFields := r.in.table.all[id], ""
		if s, ok := slow[command.Name]; ok {
			slowFields = fmt.Sprintf(",slowlog_count=%d,slowlog_time_ms_sum=%.2f,slowlog_time_ms_max=%.2f",
				s.Count, inUnits(s.Sum, time.Millisecond), inUnits(s.Longest, time.Millisecond))
		}
		r.line("cmdstat_%s:calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d%s", command.Name, s.Count,
			s.Spent.Microseconds(), inUnits(s.Spent, time.Microsecond)/float64(max(s.Count, 1)), s.Rejected, s.Failed, slowFields)
	}
}

func (r *infoReport) errorStats() {
	_, byCode := r.in.errors.Read()
	for _, code := range slices.Sorted(maps.Keys(byCode)) {
		r.line("errorstat_%s:count=%d", code, byCode[code])
	}
}

func inUnits(d, unit time.Duration) float64 { return float64(d) / float64(unit) }

func (r *infoReport) latencyStats() {
	settings := r.in.config.Current()
	if !settings.LatencyTracking {
		return
	}
	fields := make([]string, len(settings.LatencyPercentiles))
	for id, calls := range r.in.commandTotals() {
		if calls.Latencies == nil {
			continue
		}
		for i, percent := range settings.LatencyPercentiles {
			micros := inUnits(calls.Latencies.Percentile(percent), time.Microsecond)
			fields[i] = "p" + strconv.FormatFloat(percent, 'f', -1, 64) + "=" + strconv.FormatFloat(micros, 'f', 3, 64)
		}
		r.field("latency_percentiles_usec_"+r.in.table.all[id].Name, strings.Join(fields, ","))
	}
}

func (r *infoReport) hotKeys() {
	if s := r.in.hot.Latest(); s != nil {
		r.flag("hotkeys-tracking-active", s.Active())
	}
}
