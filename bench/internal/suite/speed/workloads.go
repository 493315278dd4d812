package speed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/rig"
)

// These keep a workload to one line.
const noNulls, noZeros, allNulls = rig.NoNulls, rig.NoZeros, rig.AllNulls

var (
	pipelined = rig.Pipelined
	texts     = rig.Holding(rig.Texts)
)

func holding(fill string, keys, elements int) rig.Setup {
	return rig.Holding(rig.Dataset{Fill: fill, Keys: keys, Elements: elements})
}

const get = "GET key:{key}"

func stringWorkloads(c rig.Clients) []workload {
	return []workload{
		{"get", texts, get, c, noNulls},
		{"set", texts, rig.Texts.Fill, c, noNulls},
		{"mget", texts, "MGET" + strings.Repeat(" key:{rand}", 10), c, noNulls},
		{"set-ex", rig.Holding(rig.Expiring), rig.Expiring.Fill, c, noNulls},
		{"incr", rig.Holding(rig.Counters), "INCR key:{key}", c, noZeros},
	}
}

const (
	listFill = "RPUSH key:{key} {elem}"
	setFill  = "SADD key:{key} {elem}"
	zsetFill = "ZADD key:{key} {n} {elem}"
)

// collectionWorkloads are the most used commands, for longer than in the group of all, and on a larger collection.
var collectionWorkloads = slices.Concat(
	collections("small", 100_000, 10, pipelined),
	collections("big", 1, 500_000, rig.Few),
)

// collections uses the clients in whole for the commands that read every element.
func collections(size string, keys, elements int, whole rig.Clients) []workload {
	hashes, lists := holding(rig.Hashes.Fill, keys, elements), holding(listFill, keys, elements)
	sets, zsets := holding(setFill+"; SADD two:{key} {half}", keys, elements), holding(zsetFill, keys, elements)
	return []workload{
		{size + "/hget", hashes, "HGET key:{key} {elem}", pipelined, noNulls},
		{size + "/hgetall", hashes, "HGETALL key:{key}", whole, noNulls},
		{size + "/hset", hashes, rig.Hashes.Fill, pipelined, noNulls},
		{size + "/lrange", lists, "LRANGE key:{key} 0 99", pipelined, noNulls},
		{size + "/lpush-rpop", lists, "LPUSH key:{key} {data:10}; RPOP key:{key}", pipelined, noZeros},
		{size + "/sismember", sets, "SISMEMBER key:{key} {elem}", pipelined, noZeros},
		{size + "/sinter", sets, "SINTER key:{key} two:{key}", whole, noNulls},
		{size + "/sadd-srem", sets, "SREM key:{key} {elem}; " + setFill, pipelined, noZeros},
		{size + "/zrank", zsets, "ZRANK key:{key} {elem}", pipelined, noNulls},
		{size + "/zrange-rank", zsets, "ZRANGE key:{key} {n} {n+9}", pipelined, noNulls},
		{size + "/zrange-score", zsets, "ZRANGE key:{key} {n} {n+9} BYSCORE", pipelined, noNulls},
		{size + "/zincrby", zsets, "ZINCRBY key:{key} {digits:2} {elem}", pipelined, noNulls},
		{size + "/zadd", zsets, "ZADD key:{key} {digits:6} {elem}", pipelined, noNulls},
	}
}

const (
	transaction = "MULTI; GET key:{rand}; SET key:{rand} {digits:6}; INCR key:{rand}; DECR key:{rand}; GET key:{rand}; EXEC"
	streamEntry = " sensor {digits:4} reading {data:10}"
	// The group is moved first, because requests are rendered before any reply, and so must know the IDs.
	readAndAcknowledge = "XGROUP SETID key:{key} g 1-{n}; XREADGROUP GROUP g worker COUNT 1 STREAMS key:{key} >; XACK key:{key} g 1-{n+1}"
)

// featureWorkloads are what the group of all commands has no row for.
func featureWorkloads() []workload {
	queues := rig.Holding(
		rig.Dataset{Fill: strings.Repeat("; XADD key:{key} 1-*"+streamEntry, 2)[2:], Keys: 100, Elements: 1000},
		rig.Dataset{Fill: "XGROUP CREATE key:{key} g 0", Keys: 100},
	)
	// A PUBLISH counts once every subscriber has read it.
	publish := func(subscribers int) workload {
		c := pipelined
		c.Subscribers = subscribers
		request := fmt.Sprintf("PUBLISH %s {data:%d}", rig.Channel, rig.PayloadBytes)
		return workload{fmt.Sprintf("publish-to-%d", subscribers), holding(rig.Texts.Fill, 1, 0), request, c, noZeros}
	}
	return []workload{
		{"transaction", rig.Holding(rig.Counters), transaction, pipelined, noNulls},
		{"xadd-approximate-trim", holding("XADD key:{key} *"+streamEntry, 1, 100_000), "XADD key:{key} MAXLEN ~ 100000 *" + streamEntry, pipelined, noNulls},
		{"xreadgroup-xack", queues, readAndAcknowledge, pipelined, noZeros},
		publish(1),
		publish(200),
	}
}
