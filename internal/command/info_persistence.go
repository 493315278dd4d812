package command

import (
	"time"

	"github.com/sorreldb/sorrel/internal/persist"
)

func (r *infoReport) persistence() {
	s := r.in.keeper.Status()
	r.flag("loading", s.Loading)
	r.zero("async_loading")
	r.field("rdb_changes_since_last_save", s.Changes)
	r.flag("rdb_bgsave_in_progress", s.Saves.RunningFor >= 0)
	r.field("rdb_last_save_time", s.LastSave.Unix())
	r.outcome("rdb_last_bgsave_status", s.Saves.FailuresInARow > 0)
	r.seconds("rdb_last_bgsave_time_sec", s.Saves.LastTook)
	r.seconds("rdb_current_bgsave_time_sec", s.Saves.RunningFor)
	r.field("rdb_saves", s.Saves.Count)
	r.field("rdb_saves_consecutive_failures", s.Saves.FailuresInARow)
	r.field("rdb_last_load_keys_loaded", s.KeysLoaded)
	r.flag("aof_enabled", s.Journalling)
	r.flag("aof_rewrite_in_progress", s.Rewrites.RunningFor >= 0)
	r.flag("aof_rewrite_scheduled", s.RewriteScheduled)
	r.seconds("aof_last_rewrite_time_sec", s.Rewrites.LastTook)
	r.seconds("aof_current_rewrite_time_sec", s.Rewrites.RunningFor)
	r.outcome("aof_last_bgrewrite_status", s.Rewrites.FailuresInARow > 0)
	r.field("aof_rewrites", s.Rewrites.Count)
	r.field("aof_rewrites_consecutive_failures", s.Rewrites.FailuresInARow)
	r.outcome("aof_last_write_status", s.WritesFail)
	r.zero("rdb_last_cow_size", "aof_last_cow_size", "module_fork_in_progress", "module_fork_last_cow_size") // nothing forks
	if s.Journalling {
		r.field("aof_current_size", s.SnapshotBytes+s.JournalBytes)
		r.field("aof_base_size", s.SnapshotBytes)
		r.flag("aof_pending_rewrite", s.RewriteScheduled)
		r.field("aof_buffer_length", s.UnsyncedBytes)
		r.field("aof_syncs", s.Syncs)
		r.field("aof_sync_usec", s.SyncTime.Microseconds())
	}
	if s.Loading {
		r.loadProgress(s)
	}
}

func (r *infoReport) loadProgress(s persist.Status) {
	r.field("loading_start_time", s.LoadingSince.Unix())
	r.field("loading_total_bytes", s.TotalBytes)
	r.field("loading_loaded_bytes", s.LoadedBytes)
	share := float64(s.LoadedBytes) / float64(max(s.TotalBytes, 1))
	r.decimal("loading_loaded_perc", 100*share)
	left := 1.0
	if share > 0 {
		left = r.in.engine.Now().Sub(s.LoadingSince).Seconds() * (1 - share) / share
	}
	r.field("loading_eta_seconds", int64(left))
}

func (r *infoReport) flag(name string, set bool) {
	if set {
		r.field(name, 1)
	} else {
		r.zero(name)
	}
}

func (r *infoReport) outcome(name string, failed bool) {
	if failed {
		r.field(name, "err")
	} else {
		r.field(name, "ok")
	}
}

// seconds writes -1 for a negative duration.
func (r *infoReport) seconds(name string, d time.Duration) {
	if d < 0 {
		d = -time.Second
	}
	r.field(name, int64(d/time.Second))
}
