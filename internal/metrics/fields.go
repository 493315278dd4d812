package metrics

// A family is a metric's name, type and description.
type family struct{ name, kind, help string }

func gauge(name, help string) family   { return family{name, "gauge", help} }
func counter(name, help string) family { return family{name, "counter", help} }

// What a field is divided by to give its metric.
const (
	asIs            = 1
	millisPerSecond = 1e3
	microsPerSecond = 1e6
)

// A plain metric is one field of INFO.
type plain struct {
	field   string
	divisor float64
	family
}

func plainMetrics() []plain {
	return []plain{
		{"uptime_in_seconds", asIs, gauge("redis_uptime_in_seconds", "Time since the start.")},
		{"used_cpu_sys", asIs, counter("redis_cpu_sys_seconds_total", "The process's CPU time in the kernel.")},
		{"used_cpu_user", asIs, counter("redis_cpu_user_seconds_total", "The process's CPU time outside the kernel.")},

		{"connected_clients", asIs, gauge("redis_connected_clients", "Clients, including the scrape.")},
		{"maxclients", asIs, gauge("redis_config_maxclients", "The most clients allowed.")},
		{"blocked_clients", asIs, gauge("redis_blocked_clients", "Clients that wait in a blocking command or a pause.")},
		{"tracking_clients", asIs, gauge("redis_tracking_clients", "Clients with key tracking on.")},
		{"client_recent_max_input_buffer", asIs, gauge("redis_client_recent_max_input_buffer_bytes", "The most input that a client has waiting.")},
		{"client_recent_max_output_buffer", asIs, gauge("redis_client_recent_max_output_buffer_bytes", "The most output that a client has waiting.")},
		{"total_connections_received", asIs, counter("redis_connections_received_total", "Connections admitted.")},
		{"rejected_connections", asIs, counter("redis_rejected_connections_total", "Connections refused by maxclients or protected mode.")},
		{"evicted_clients", asIs, counter("sorrel_evicted_clients_total", "Clients closed by maxmemory-clients.")},
		{"acl_access_denied_auth", asIs, counter("redis_acl_access_denied_auth_total", "Failed logins.")},
		{"acl_access_denied_cmd", asIs, counter("redis_acl_access_denied_cmd_total", "Requests refused for their command.")},
		{"acl_access_denied_key", asIs, counter("redis_acl_access_denied_key_total", "Requests refused for a key.")},
		{"acl_access_denied_channel", asIs, counter("redis_acl_access_denied_channel_total", "Requests refused for a channel.")},

		{"used_memory", asIs, gauge("redis_memory_used_bytes", "Memory in use.")},
		{"used_memory_rss", asIs, gauge("redis_memory_used_rss_bytes", "The process's resident memory.")},
		{"used_memory_peak", asIs, gauge("redis_memory_used_peak_bytes", "The most memory that has been in use.")},
		{"used_memory_dataset", asIs, gauge("redis_memory_used_dataset_bytes", "Memory for keys, values and their tables.")},
		{"used_memory_overhead", asIs, gauge("redis_memory_used_overhead_bytes", "Memory for all but the data.")},
		{"maxmemory", asIs, gauge("redis_memory_max_bytes", "The memory limit, or 0.")},
		{"mem_fragmentation_ratio", asIs, gauge("redis_mem_fragmentation_ratio", "Resident memory over memory in use.")},
		{"mem_clients_normal", asIs, gauge("redis_mem_clients_normal", "Bytes in clients' buffers.")},
		{"allocator_allocated", asIs, gauge("redis_allocator_allocated_bytes", "Blocks in use in the data's heap.")},
		{"allocator_active", asIs, gauge("redis_allocator_active_bytes", "Pages in use in the data's heap.")},
		{"allocator_resident", asIs, gauge("redis_allocator_resident_bytes", "Pages that the data's heap has not given back.")},
		{"lazyfree_pending_objects", asIs, gauge("redis_lazyfree_pending_objects", "Values waiting to be freed.")},

		{"total_commands_processed", asIs, counter("redis_commands_processed_total", "Commands run.")},
		{"total_net_input_bytes", asIs, counter("redis_net_input_bytes_total", "Bytes read from clients.")},
		{"total_net_output_bytes", asIs, counter("redis_net_output_bytes_total", "Bytes sent to clients.")},
		{"total_error_replies", asIs, counter("redis_total_error_replies", "Error replies.")},
		{"keyspace_hits", asIs, counter("redis_keyspace_hits_total", "Reads that found their key.")},
		{"keyspace_misses", asIs, counter("redis_keyspace_misses_total", "Reads that did not find their key.")},
		{"expired_keys", asIs, counter("redis_expired_keys_total", "Keys that have expired.")},
		{"expired_subkeys", asIs, counter("redis_expired_subkeys_total", "Hash fields that have expired.")},
		{"evicted_keys", asIs, counter("redis_evicted_keys_total", "Keys evicted by maxmemory.")},
		{"total_eviction_exceeded_time", millisPerSecond, counter("sorrel_over_maxmemory_seconds_total", "Time spent above maxmemory.")},
		{"slowlog_commands_count", asIs, counter("sorrel_slow_commands_total", "Commands that have entered the slow log.")},
		{"pubsub_channels", asIs, gauge("redis_pubsub_channels", "Channels with a subscriber.")},
		{"pubsub_patterns", asIs, gauge("redis_pubsub_patterns", "Patterns with a subscriber.")},
		{"tracking_total_keys", asIs, gauge("redis_tracking_total_keys", "Keys remembered for client-side caches.")},

		{"loading", asIs, gauge("redis_loading_dump_file", "Whether the data is being loaded.")},
		{"rdb_changes_since_last_save", asIs, gauge("redis_rdb_changes_since_last_save", "Changes since the last snapshot.")},
		{"rdb_bgsave_in_progress", asIs, gauge("redis_rdb_bgsave_in_progress", "Whether a snapshot is being saved.")},
		{"rdb_last_save_time", asIs, gauge("redis_rdb_last_save_timestamp_seconds", "When the last snapshot was saved.")},
		{"rdb_last_bgsave_status", asIs, gauge("redis_rdb_last_bgsave_status", "Whether the last snapshot succeeded.")},
		{"rdb_last_bgsave_time_sec", asIs, gauge("redis_rdb_last_bgsave_duration_sec", "How long the last snapshot took, or -1.")},
		{"aof_enabled", asIs, gauge("redis_aof_enabled", "Whether writes are journalled.")},
		{"aof_rewrite_in_progress", asIs, gauge("redis_aof_rewrite_in_progress", "Whether the journal is being compacted.")},
		{"aof_last_bgrewrite_status", asIs, gauge("redis_aof_last_bgrewrite_status", "Whether the last compaction succeeded.")},
		{"aof_last_write_status", asIs, gauge("redis_aof_last_write_status", "Whether the journal can be written.")},
		{"aof_current_size", asIs, gauge("redis_aof_current_size_bytes", "The snapshot and the journal after it.")},
		{"aof_base_size", asIs, gauge("redis_aof_base_size_bytes", "The snapshot that the journal follows.")},
		{"aof_buffer_length", asIs, gauge("redis_aof_buffer_length", "Bytes of the journal that are not yet synced.")},
		{"aof_syncs", asIs, counter("sorrel_journal_syncs_total", "Syncs of the journal.")},
		{"aof_sync_usec", microsPerSecond, counter("sorrel_journal_sync_seconds_total", "Time spent in those syncs.")},

		{"connected_slaves", asIs, gauge("redis_connected_slaves", "Replicas of this server.")},
		{"master_repl_offset", asIs, gauge("redis_master_repl_offset", "The position in the replication stream.")},
		{"repl_backlog_histlen", asIs, gauge("redis_repl_backlog_history_bytes", "How much of the stream a replica can catch up on.")},
		{"sync_full", asIs, gauge("redis_replica_resyncs_full", "Full copies sent to replicas.")},
		{"sync_partial_ok", asIs, gauge("redis_replica_partial_resync_accepted", "Times that a replica has caught up from the backlog.")},
		{"sync_partial_err", asIs, gauge("redis_replica_partial_resync_denied", "Times that a replica could not.")},

		{"group_term", asIs, gauge("sorrel_group_term", "The Raft term, which rises with each election.")},
		{"group_members", asIs, gauge("sorrel_group_members", "Members of the group.")},
		{"group_voters", asIs, gauge("sorrel_group_voters", "Members that vote.")},
		{"group_voters_reachable", asIs, gauge("sorrel_group_voters_reachable", "Voters that this node reaches, itself included.")},
		{"group_committed_index", asIs, gauge("sorrel_group_committed_index", "The last index that this node knows to be committed.")},

		{"cluster_enabled", asIs, gauge("redis_cluster_enabled", "Whether this is a cluster's node.")},
		{"cluster_state", asIs, gauge("redis_cluster_state", "Whether this node counts the cluster as up.")},
		{"cluster_slots_assigned", asIs, gauge("redis_cluster_slots_assigned", "Slots that a group has.")},
		{"cluster_slots_ok", asIs, gauge("redis_cluster_slots_ok", "Slots whose group has a leader, as far as this node knows.")},
		{"cluster_slots_fail", asIs, gauge("redis_cluster_slots_fail", "Slots whose group has none.")},
		{"cluster_known_nodes", asIs, gauge("redis_cluster_known_nodes", "Nodes in all the groups.")},
		{"cluster_size", asIs, gauge("redis_cluster_size", "Groups that have slots.")},
		{"cluster_current_epoch", asIs, gauge("redis_cluster_current_epoch", "The version of the slot map that this node has.")},
		{"cluster_slots_served", asIs, gauge("sorrel_cluster_slots_served", "Slots of this node's group.")},
		{"cluster_slots_moving", asIs, gauge("sorrel_cluster_slots_moving", "Slots in the cluster that are yet to move.")},
		{"cluster_stats_messages_sent", asIs, counter("redis_cluster_messages_sent_total", "Published messages sent to other nodes.")},
		{"cluster_stats_messages_received", asIs, counter("redis_cluster_messages_received_total", "Published messages from other nodes.")},
		{"cluster_stats_messages_dropped", asIs, counter("sorrel_cluster_messages_dropped_total", "Published messages that another node was not sent.")},
	}
}

// primaryMetrics are those of a replica's link, which are labelled with the primary's address.
func primaryMetrics() []plain {
	return []plain{
		{"master_link_status", asIs, gauge("redis_master_link_up", "Whether the link to the primary is up.")},
		{"master_last_io_seconds_ago", asIs, gauge("redis_master_last_io_seconds_ago", "Time since the primary was heard from.")},
		{"master_sync_in_progress", asIs, gauge("redis_master_sync_in_progress", "Whether a full copy is being received.")},
		{"slave_repl_offset", asIs, gauge("redis_slave_repl_offset", "How much of the primary's stream has been applied.")},
	}
}
