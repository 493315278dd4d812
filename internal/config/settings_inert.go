package config

import (
	"errors"
	"strings"
)

// inertSettings tune parts of Redis that Sorrel does another way or not at all.
var inertSettings = []*setting{
	{name: "io-threads", kind: integer(1, 128), def: "1", flags: immutable,
		help: "Redis's I/O threads. See `io-loops`."},
	{name: "lookahead", kind: integer(1, maxInt32), def: "16",
		help: "Commands that Redis parses ahead."},
	{name: "prefetch-batch-max-size", kind: integer(0, 128), def: "16", flags: hidden,
		help: "Keys that Redis prefetches at once."},
	{name: "max-new-connections-per-cycle", kind: integer(1, 1000), def: "10",
		help: "Connections that Redis accepts per turn."},
	{name: "dynamic-hz", kind: boolean, def: "yes",
		help: "Raises Redis's `hz` with the number of clients."},
	{name: "active-expire-effort", kind: integer(1, 10), def: "1",
		help: "Effort of Redis's sampling for expired keys."},
	{name: "activerehashing", kind: boolean, def: "yes",
		help: "Redis's resizing of tables when idle."},
	{name: "list-compress-depth", kind: count32, def: "0",
		help: "Blocks that Redis leaves uncompressed at each end of a list."},
	{name: "lazyexpire-nested-arbitrary-keys", kind: boolean, def: "yes", flags: hidden,
		help: "Whether Redis's `SCAN` and `RANDOMKEY` delete expired keys inside scripts and transactions."},
	{name: "lazyfree-lazy-eviction", kind: boolean, def: "no",
		help: "Whether Redis frees evicted values in the background."},
	{name: "lazyfree-lazy-expire", kind: boolean, def: "no",
		help: "Whether Redis frees expired values in the background."},
	{name: "lazyfree-lazy-server-del", kind: boolean, def: "no",
		help: "Whether Redis frees overwritten values in the background."},
	{name: "lazyfree-lazy-user-del", kind: boolean, def: "no",
		help: "Whether Redis treats `DEL` as `UNLINK`."},
	{name: "lazyfree-lazy-user-flush", kind: boolean, def: "no",
		help: "Whether Redis flushes in the background by default."},
	{name: "activedefrag", kind: boolean, def: "no",
		help: "Redis's defragmenter."},
	{name: "active-defrag-cycle-min", kind: integer(1, 99), def: "1",
		help: "The defragmenter's least share of CPU."},
	{name: "active-defrag-cycle-max", kind: integer(1, 99), def: "25",
		help: "The defragmenter's greatest share of CPU."},
	{name: "active-defrag-ignore-bytes", kind: size(1, maxInt64), def: "104857600",
		help: "Waste that the defragmenter tolerates."},
	{name: "active-defrag-threshold-lower", kind: integer(0, 1000), def: "10",
		help: "Percentage of waste that starts the defragmenter."},
	{name: "active-defrag-threshold-upper", kind: integer(0, 1000), def: "100",
		help: "Percentage of waste at which it works hardest."},
	{name: "active-defrag-max-scan-fields", kind: integer(1, maxInt64), def: "1000",
		help: "Largest value that it handles in one step."},
	{name: "jemalloc-bg-thread", kind: boolean, def: "yes",
		help: "Purging thread of Redis's allocator."},
	{name: "disable-thp", kind: boolean, def: "yes", flags: immutable,
		help: "Keeps huge pages from inflating Redis's forks."},
	{name: "key-memory-histograms", kind: boolean, def: "no",
		live: notNewlyTrackingMemory,
		help: "Redis's histograms of memory per key."},
	{name: "oom-score-adj", kind: enum("no", "yes", "relative", "absolute").then(relativeIsYes), def: "no",
		help: "Whether Redis sets its rank for the kernel's OOM killer. Use the service manager."},
	{name: "oom-score-adj-values", kind: oomScores, def: "0 200 800",
		help: "That rank for a primary, a replica and a fork."},
	{name: "server-cpulist", alias: "server_cpulist", kind: plainText, flags: immutable,
		help: "Cores for Redis's main threads. Use `taskset`."},
	{name: "bio-cpulist", alias: "bio_cpulist", kind: plainText, flags: immutable,
		help: "Cores for Redis's background threads."},
	{name: "bgsave-cpulist", alias: "bgsave_cpulist", kind: plainText, flags: immutable,
		help: "Cores for Redis's snapshot fork."},
	{name: "aof-rewrite-cpulist", alias: "aof_rewrite_cpulist", kind: plainText, flags: immutable,
		help: "Cores for Redis's compaction fork."},
	{name: "always-show-logo", kind: boolean, def: "no", flags: immutable,
		help: "Redis's start-up logo."},
	{name: "set-proc-title", kind: boolean, def: "yes", flags: immutable,
		help: "Whether Redis renames its process."},
	{name: "proc-title-template", kind: titleTemplate, def: "{title} {listen-addr} {server-mode}",
		help: "The name that Redis gives its process."},
	{name: "ignore-warnings", kind: plainText,
		help: "Redis's start-up checks to skip."},
	{name: "crash-log-enabled", kind: boolean, def: "yes",
		help: "Redis's crash report."},
	{name: "crash-memcheck-enabled", kind: boolean, def: "yes",
		help: "Memory test in Redis's crash report."},
	{name: "use-exit-on-panic", kind: boolean, def: "no", flags: hidden,
		help: "Whether Redis exits rather than aborts on a panic."},
	{name: "watchdog-period", kind: count32, def: "0", flags: hidden,
		live: atLeastTwoTicks,
		help: "Milliseconds of stall at which Redis logs a stack trace."},
	{name: "key-load-delay", kind: integer(minInt32, maxInt32), def: "0", flags: hidden,
		help: "Slows loading for Redis's own tests."},
	{name: "rdb-key-save-delay", kind: integer(minInt32, maxInt32), def: "0", flags: hidden,
		help: "Slows saving for Redis's own tests."},
	{name: "loading-process-events-interval-bytes", kind: integer(1024, maxInt32), def: "524288", flags: hidden,
		help: "Bytes that Redis loads between replies to clients."},
	{name: "array-slice-size", kind: integer(256, 65536).then(powerOfTwo), def: "4096",
		help: "Layout of Redis's arrays, which Sorrel does not have."},
	{name: "array-sparse-kmax", kind: integer(0, 256), def: "10",
		live: aboveSparseMin,
		help: "Elements at which a slice of an array turns dense."},
	{name: "array-sparse-kmin", kind: integer(0, 256), def: "5",
		live: belowSparseMax,
		help: "Elements at which it turns sparse again."},
	{name: "vset-force-single-threaded-execution", kind: boolean, def: "no",
		help: "Threading of Redis's vector sets, which Sorrel does not have."},
}

// The checks below only keep CONFIG SET's replies the same as Redis's.

func relativeIsYes(text string) (string, error) {
	if text == "relative" {
		return "yes", nil
	}
	return text, nil
}

func powerOfTwo(text string) (string, error) {
	if n := number(text); n&(n-1) != 0 {
		return "", errors.New("array-slice-size must be a power of two")
	}
	return text, nil
}

func aboveSparseMin(v *Values, text string) (string, error) {
	if n := number(text); n != 0 && n <= number(v.text["array-sparse-kmin"]) {
		return "", errors.New("array-sparse-kmax must be greater than array-sparse-kmin when non-zero")
	}
	return text, nil
}

func belowSparseMax(v *Values, text string) (string, error) {
	if limit := number(v.text["array-sparse-kmax"]); limit != 0 && number(text) >= limit {
		return "", errors.New("array-sparse-kmin must be less than array-sparse-kmax")
	}
	return text, nil
}

func atLeastTwoTicks(v *Values, text string) (string, error) {
	if text == "0" {
		return text, nil
	}
	return clamp(int64(1000/v.Hz*2), maxInt32)(text)
}

func notNewlyTrackingMemory(v *Values, text string) (string, error) {
	tracks := func(text string) bool { return text == "yes" || strings.HasSuffix(text, "mem") }
	if tracks(text) && !tracks(v.text["key-memory-histograms"]) && !tracks(v.text["cluster-slot-stats-enabled"]) {
		return "", errors.New("memory tracking cannot be enabled at runtime")
	}
	return text, nil
}
