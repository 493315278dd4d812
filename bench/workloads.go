package main

import "strings"

// A workload is a request to repeat against a dataset that it neither grows
// nor shrinks. With a dataset that has no fill, it instead runs once for each
// key, and every turn starts from an empty server.
type workload struct {
	name    string
	data    dataset
	request string // see package template
	clients clients
	want    expectation
}

type clients struct {
	conns, pipeline int
	subscribers     int // of publishChannel
	tls             bool
	rules           string // of the user that they log in as, if any
}

var (
	pipelined   = clients{conns: 50, pipeline: 32}
	unpipelined = clients{conns: 50, pipeline: 1}
	few         = clients{conns: 4, pipeline: 1} // for replies of megabytes
)

var (
	texts    = dataset{fill: "SET key:{key} {data:14}", keys: 1_000_000}
	expiring = dataset{fill: "SET key:{key} {data:14} EX 86400", keys: 1_000_000}
	counters = dataset{fill: "SET key:{key} {digits:6}", keys: 1_000_000}

	mget = "MGET" + strings.Repeat(" key:{rand}", 10)
)

func stringWorkloads(c clients) []workload {
	return []workload{
		{"get", texts, "GET key:{key}", c, noNulls},
		{"set", texts, "SET key:{key} {data:14}", c, noNulls},
		{"set-ex", expiring, "SET key:{key} {data:14} EX 86400", c, noNulls},
		{"incr", counters, "INCR key:{key}", c, noZeros},
		{"mget", texts, mget, c, noNulls},
	}
}

var (
	values1KB   = dataset{fill: "SET key:{key} {data:1000}", keys: 200_000}
	values100KB = dataset{fill: "SET key:{key} {data:100000}", keys: 2_000}
	longKeys    = dataset{fill: "SET {pad:190}{key} {data:14}", keys: 1_000_000}
)

var shapeWorkloads = []workload{
	{"get-1kb", values1KB, "GET key:{key}", pipelined, noNulls},
	{"set-1kb", values1KB, values1KB.fill, pipelined, noNulls},
	{"get-100kb", values100KB, "GET key:{key}", unpipelined, noNulls},
	{"set-100kb", values100KB, values100KB.fill, unpipelined, noNulls},
	{"get-long-key", longKeys, "GET {pad:190}{key}", pipelined, noNulls},
	{"set-long-key", longKeys, longKeys.fill, pipelined, noNulls},
	{"get-miss", texts, "GET nil:{key}", pipelined, allNulls},
	{"set-fresh", dataset{keys: 2_000_000}, texts.fill, pipelined, noNulls},
	{"get-one-client", texts, "GET key:{key}", clients{conns: 1, pipeline: 1}, noNulls},
}

const (
	hashFill = "HSET key:{key} {elem} {data:10}"
	listFill = "RPUSH key:{key} {elem}"
	setFill  = "SADD key:{key} {elem}"
	zsetFill = "ZADD key:{key} {n} {elem}"
	twoSets  = setFill + "; SADD two:{key} {half}"
)

func small(fill string) dataset { return dataset{fill, 100_000, 10} }
func big(fill string) dataset   { return dataset{fill, 1, 500_000} }

// SADD is paired with SREM because adding a member that exists is only a lookup.
var collectionWorkloads = []workload{
	{"small/hset", small(hashFill), hashFill, pipelined, noNulls},
	{"small/hget", small(hashFill), "HGET key:{key} {elem}", pipelined, noNulls},
	{"small/hgetall", small(hashFill), "HGETALL key:{key}", pipelined, noNulls},
	{"small/lpush-rpop", small(listFill), "LPUSH key:{key} {data:10}; RPOP key:{key}", pipelined, noZeros},
	{"small/lrange", small(listFill), "LRANGE key:{key} 0 -1", pipelined, noNulls},
	{"small/sadd-srem", small(setFill), "SREM key:{key} {elem}; SADD key:{key} {elem}", pipelined, noZeros},
	{"small/sismember", small(setFill), "SISMEMBER key:{key} {elem}", pipelined, noZeros},
	{"small/sinter", small(twoSets), "SINTER key:{key} two:{key}", pipelined, noNulls},
	{"small/zadd", small(zsetFill), "ZADD key:{key} {digits:6} {elem}", pipelined, noNulls},
	{"small/zincrby", small(zsetFill), "ZINCRBY key:{key} {digits:2} {elem}", pipelined, noNulls},
	{"small/zrank", small(zsetFill), "ZRANK key:{key} {elem}", pipelined, noNulls},
	{"small/zrange-rank", small(zsetFill), "ZRANGE key:{key} 0 -1", pipelined, noNulls},
	{"small/zrange-score", small(zsetFill), "ZRANGE key:{key} 2 7 BYSCORE", pipelined, noNulls},

	{"big/hset", big(hashFill), hashFill, pipelined, noNulls},
	{"big/hget", big(hashFill), "HGET key:{key} {elem}", pipelined, noNulls},
	{"big/hgetall", big(hashFill), "HGETALL key:{key}", few, noNulls},
	{"big/lpush-rpop", big(listFill), "LPUSH key:{key} {data:10}; RPOP key:{key}", pipelined, noZeros},
	{"big/lrange", big(listFill), "LRANGE key:{key} 0 99", pipelined, noNulls},
	{"big/sadd-srem", big(setFill), "SREM key:{key} {elem}; SADD key:{key} {elem}", pipelined, noZeros},
	{"big/sismember", big(setFill), "SISMEMBER key:{key} {elem}", pipelined, noZeros},
	{"big/sinter", big(twoSets), "SINTER key:{key} two:{key}", few, noNulls},
	{"big/zadd", big(zsetFill), "ZADD key:{key} {digits:6} {elem}", pipelined, noNulls},
	{"big/zincrby", big(zsetFill), "ZINCRBY key:{key} {digits:2} {elem}", pipelined, noNulls},
	{"big/zrank", big(zsetFill), "ZRANK key:{key} {elem}", pipelined, noNulls},
	{"big/zrange-rank", big(zsetFill), "ZRANGE key:{key} {n} {n+9}", pipelined, noNulls},
	{"big/zrange-score", big(zsetFill), "ZRANGE key:{key} {n} {n+9} BYSCORE", pipelined, noNulls},
}

var transactionWorkloads = []workload{
	{"five-commands", counters, "MULTI; GET key:{rand}; SET key:{rand} {digits:6}; INCR key:{rand}; DECR key:{rand}; GET key:{rand}; EXEC", clients{conns: 50, pipeline: 35}, noNulls},
}

func speedGroups() []group {
	return []group{
		speedGroup("strings/pipelined", stringWorkloads(pipelined)),
		speedGroup("strings/unpipelined", stringWorkloads(unpipelined)),
		speedGroup("shapes", shapeWorkloads),
		speedGroup("collections", collectionWorkloads),
		speedGroup("streams", streamWorkloads),
		speedGroup("analytics", analyticsWorkloads),
		bandwidthGroup(),
		durabilityGroup(),
		speedGroup("pubsub", publishWorkloads()),
		speedGroup("scripts/short", scriptWorkloads),
		speedGroup("scripts/applications", applicationWorkloads),
		speedGroup("scripts/compute", computeWorkloads),
		speedGroup("secure", secureWorkloads()),
		speedGroup("transactions", transactionWorkloads),
	}
}
