package command

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/process"
	"github.com/sorreldb/sorrel/internal/version"
)

func (r *infoReport) server() {
	const secondsPerDay = 24 * 60 * 60
	cfg, uptime := r.call.Config(), wholeSeconds(r.in.Uptime())
	driver, loops := r.in.host.Driver()
	r.field("redis_version", version.Redis)
	r.field("sorrel_version", version.Sorrel)
	r.field("redis_mode", r.in.mode())
	r.field("os", process.System())
	r.field("arch_bits", strconv.IntSize)
	r.field("multiplexing_api", driver)
	r.field("go_version", runtime.Version())
	r.field("process_id", os.Getpid())
	if cfg.Supervised != "auto" {
		r.field("process_supervised", cfg.Supervised)
	}
	r.field("run_id", r.in.runID)
	r.field("tcp_port", cfg.Port)
	r.field("server_time_usec", r.in.engine.Now().UnixMicro())
	r.field("uptime_in_seconds", uptime)
	r.field("uptime_in_days", uptime/secondsPerDay)
	r.field("hz", cfg.Hz)
	r.field("configured_hz", cfg.Hz)
	if path, err := os.Executable(); err == nil {
		r.field("executable", path)
	}
	r.field("config_file", r.in.config.File())
	r.field("io_threads_active", min(max(loops-1, 0), 1))
	r.field("io_loops", loops)
	if cfg.Port != 0 && len(cfg.Bind) > 0 {
		r.line("listener0:name=tcp,bind=%s,port=%d", strings.Join(cfg.Bind, ",bind="), cfg.Port)
	}
	if cfg.UnixSocket != "" {
		r.line("listener1:name=unix,bind=%s", cfg.UnixSocket)
	}
	if cfg.TLSPort != 0 && len(cfg.Bind) > 0 {
		r.line("listener2:name=tls,bind=%s,port=%d", strings.Join(cfg.Bind, ",bind="), cfg.TLSPort)
	}
}

func (r *infoReport) clients() {
	buffers := r.in.clientBuffers()
	r.field("connected_clients", len(slices.DeleteFunc(r.in.clients.unordered(), (*Client).isReplica)))
	r.zero("cluster_connections")
	r.field("maxclients", r.call.Config().MaxClients)
	r.field("client_recent_max_input_buffer", buffers.largestInput)
	r.field("client_recent_max_output_buffer", buffers.largestOutput)
	r.field("blocked_clients", int64(r.in.engine.Blocked())+r.in.pause.waiting.Load())
	awaited, needed := r.in.engine.AwaitedKeys()
	r.field("total_blocking_keys", awaited)
	r.field("total_blocking_keys_on_nokey", needed)
	r.field("tracking_clients", r.in.tracking.Census().Trackers)
	r.field("pubsub_clients", r.in.broker.Subscribers())
	watching, watched := r.in.engine.Watching()
	r.field("watching_clients", watching)
	r.field("total_watched_keys", watched)
}

func (r *infoReport) replication() { r.in.topology.Info(r.field) }

func (r *infoReport) cpu() {
	if user, system, ok := process.CPUTime(); ok {
		r.line("used_cpu_sys:%.6f", system.Seconds())
		r.line("used_cpu_user:%.6f", user.Seconds())
	}
	r.line("used_cpu_sys_children:0.000000")
	r.line("used_cpu_user_children:0.000000")
}

func (r *infoReport) keyspace() {
	for _, db := range r.call.Tx.Census() {
		var meanTTL int64
		if db.Expiring > 0 {
			meanTTL = max(int64(db.ExpirySum/float64(db.Expiring))-r.call.Tx.Now(), 0)
		}
		r.line("db%d:keys=%d,expires=%d,avg_ttl=%d", db.DB, db.Keys, db.Expiring, meanTTL)
	}
}
