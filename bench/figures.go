package main

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/results"
)

// figures are the summary of the results page, with the project's goals.
func figures() []results.Figure {
	const (
		perCPU, perSecond = "CPU second", "a second"
		features          = "commands/(bitmap/setbit|hyperloglog/pf(add|count)|geo/geosearch)/large|features/.*"
		millisecond       = float64(time.Millisecond)
	)
	mean, lowest, highest := report.GeometricMean, slices.Min[[]float64], slices.Max[[]float64]
	return []results.Figure{
		{Label: "Every data command, pipelined (mean)", Jobs: "commands/.*", Of: mean, AtLeast: 2, Headline: true},
		{Label: "The slowest of them", Jobs: "commands/.*", Of: lowest, AtLeast: 1},
		{Label: "GET, pipelined", Jobs: "strings/pipelined/get", Table: perSecond, Of: mean, AtLeast: 2, Headline: true},
		{Label: "SET, pipelined", Jobs: "strings/pipelined/set", Table: perSecond, Of: mean, AtLeast: 2, Headline: true},
		{Label: "The slowest of five string commands, pipelined", Jobs: "strings/pipelined/.*", Table: perSecond, Of: lowest, AtLeast: 2},
		{Label: "GET, unpipelined", Jobs: "strings/unpipelined/get", Table: perCPU, Of: mean, AtLeast: 1.15, Headline: true},
		{Label: "The slowest of the five, unpipelined", Jobs: "strings/unpipelined/.*", Table: perCPU, Of: lowest, AtLeast: 1.15},
		{Label: "Their worst p99", Jobs: "strings/unpipelined/.*", Table: "p99", Of: highest, AtMost: 1},
		{Label: "The common commands on collections (mean)", Jobs: "collections/.*", Of: mean, AtLeast: 2},
		{Label: "The slowest of them", Jobs: "collections/.*", Of: lowest, AtLeast: 1.4},
		{Label: "Bitmaps, sketches, places, streams, transactions and messages (mean)", Jobs: features, Of: mean, AtLeast: 2},
		{Label: "The slowest of them", Jobs: features, Of: lowest, AtLeast: 1.3},
		{Label: "The slower of BITCOUNT and BITOP on 12.5 MB", Jobs: "bandwidth/.*", Of: lowest, AtLeast: 1},
		{Label: "All shapes of traffic (mean)", Jobs: "shapes/.*", Table: perCPU, Of: mean},
		{Label: "The slowest of them", Jobs: "shapes/.*", Table: perCPU, Of: lowest, AtLeast: 1},
		{Label: "The slowest on epoll", Jobs: "shapes/epoll.*", Table: perCPU, Of: lowest, AtLeast: 1},
		{Label: "GET over TLS, pipelined", Jobs: "shapes/tls/get", Table: perCPU, Of: mean, AtLeast: 1.5},
		{Label: "GET as a user with key patterns, over the usual GET", Jobs: "shapes/(usual|acl)/get", Table: perCPU, Of: secondOverFirst, Raw: true, Format: report.Times, AtLeast: 0.9},
		{Label: "GET against the floor, pipelined", Jobs: "floor/pipelined/get", Table: perCPU, Of: mean},
		{Label: "GET against the floor, unpipelined", Jobs: "floor/unpipelined/get", Table: perCPU, Of: mean},

		{Label: "SET, pipelined, every write synced on all", Jobs: "durable/always/set", Table: perSecond, Of: mean, AtLeast: 2, Headline: true},
		{Label: "The same from one unpipelined client", Jobs: "durable/always/set-one-client", Table: perSecond, Of: mean, AtLeast: 1},
		{Label: "SET, pipelined, synced every second on all", Jobs: "durable/everysec/set", Table: perSecond, Of: mean, AtLeast: 2},
		{Label: "SET with Sorrel's defaults, against no persistence", Jobs: "durable/defaults-against-none/set", Table: perSecond, Of: mean, AtLeast: 1},
		{Label: "Short scripts (mean)", Jobs: "scripts/short/.*", Of: mean, AtLeast: 1.3, Headline: true},
		{Label: "The slowest of them", Jobs: "scripts/short/.*", Of: lowest, AtLeast: 1},
		{Label: "Scripts shaped like applications' (mean)", Jobs: "scripts/applications/.*", Of: mean},
		{Label: "The slowest of them", Jobs: "scripts/applications/.*", Of: lowest, AtLeast: 1},
		{Label: "BullMQ's jobs a second", Jobs: "scripts/bullmq/.*", Table: perSecond, Of: mean},
		{Label: "The same per server CPU second", Jobs: "scripts/bullmq/.*", Table: perCPU, Of: mean},
		{Label: "A script that only computes", Jobs: "scripts/compute/.*", Of: mean},
		{Label: "Get in the Go API, against a round trip", Jobs: "in-process/api", Rows: "get", Of: mean, AtLeast: 20},
		{Label: "Two cores over one, at the least", Jobs: "in-process/cores", Of: lowest, AtLeast: 1.7},
		{Label: "A server's start in a test", Jobs: "in-process/start", Of: highest, AtMost: 5 * millisecond},
		{Label: "SET in a group of three, pipelined", Jobs: "group/set", Table: perSecond, Of: mean, AtLeast: 2},
		{Label: "What a replica costs its primary, at the most", Jobs: "replication/.*", Table: "costs", Of: highest, AtMost: 0.2},
		{Label: "A replica's rate of SETs, over its primary's", Jobs: "replication/set", Table: "CPU second of", Of: secondOverFirst, Raw: true, Format: report.Times, AtLeast: 1},
		{Label: "What routing by slot costs a node, at the most", Jobs: "cluster/routing/.*", Table: "costs", Of: highest, AtMost: 0.05},
		{Label: "Time to move half the slots, against redis-cli's reshard", Jobs: "cluster/move/1-node", Table: "time to", Rows: "redis-cli", Of: highest, AtMost: 0.2},
		{Label: "The same, against CLUSTER MIGRATION", Jobs: "cluster/move/1-node", Table: "time to", Rows: "MIGRATION", Of: highest},
		{Label: "A writer's longest wait meanwhile", Jobs: "cluster/move/1-node", Table: "wait", Of: highest, AtMost: 100 * millisecond},

		{Label: "Strings, hashes, sets and sorted sets (mean)", Jobs: "memory/elements/.*", Of: mean, AtMost: 0.7, Headline: true},
		{Label: "The largest of them", Jobs: "memory/elements/.*", Of: highest, AtMost: 1},
		{Label: "The largest with 6 elements of 10 bytes", Jobs: "memory/elements/.*/10-bytes/6-per-key", Of: highest, AtMost: 0.8},
		{Label: "The largest with 100,000 of them", Jobs: "memory/elements/.*/10-bytes/100000-per-key", Of: highest, AtMost: 0.65},
		{Label: "The largest of lists and sets of integers", Jobs: "memory/others/(list|intset)/.*", Of: highest, AtMost: 1},
		{Label: "Strings of 14 bytes", Jobs: "memory/keys/string/.*", Of: report.Mean, AtMost: 0.65, Headline: true},
		{Label: "Counters", Jobs: "memory/keys/counter/.*", Of: report.Mean, AtMost: 0.65},
		{Label: "Strings of 50 bytes that expire", Jobs: "memory/keys/expiring/.*", Of: report.Mean, AtMost: 0.75, Headline: true},
		{Label: "An empty server", Jobs: "memory/idle/empty", Table: "resident", Of: highest, AtMost: 25e6},
		{Label: "Memory given back once 90% of the keys are gone", Jobs: "memory/reclaim/.*", Of: lowest, AtLeast: 0.7},
		{Label: "Peak memory, as a share of its limit", Jobs: "eviction/resident", Of: highest, AtMost: 1.15},
		{Label: "The lowest hit ratio at equal memory", Jobs: "eviction/hits/.*", Of: lowest, AtLeast: 1},
		{Label: "SET while evicting, by the slower policy", Jobs: "eviction/set/.*", Of: lowest, AtLeast: 1.5},

		{Label: "The slowest reply on the way to 10M keys", Jobs: "growth/.*", Of: highest, AtMost: 10 * millisecond},
		{Label: "Others' p99.9 during KEYS or SMEMBERS", Jobs: "stalls/all", Rows: "KEYS|SMEMBERS", Of: highest, AtMost: 0.1},
		{Label: "The same while 5M keys expire", Jobs: "stalls/all", Rows: "expire", Of: highest, AtMost: 0.1},
		{Label: "Their p99.9 during any long command", Jobs: "stalls/all", Of: highest, Raw: true},
		{Label: "Memory added by a snapshot of 10M keys", Jobs: "snapshot/10m-keys", Table: "memory", Of: highest, AtMost: 0.1},
		{Label: "p99.9 meanwhile", Jobs: "snapshot/10m-keys", Table: "p99.9", Of: highest, Raw: true, AtMost: 10 * millisecond},
		{Label: "Time of a restart with 10M keys", Jobs: "snapshot/restart", Of: highest, AtMost: 0.5},
	}
}

func secondOverFirst(values []float64) float64 { return values[1] / values[0] }
