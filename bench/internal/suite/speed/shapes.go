package speed

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/rig"
)

var (
	values100KB = holding("SET key:{key} {data:100000}", 2000, 0)
	values10MB  = holding("SET key:{key} {data:10000000}", 12, 0)
)

// shapeWorkloads are GET and SET in circumstances other than the usual.
func shapeWorkloads() []workload {
	clients := func(conns, pipeline int) rig.Clients { return rig.Clients{Conns: conns, Pipeline: pipeline} }
	with := func(c rig.Clients, change func(*rig.Clients)) rig.Clients { change(&c); return c }
	overTLS, overUnix := func(c *rig.Clients) { c.TLS = true }, func(c *rig.Clients) { c.Unix = true }
	resp3 := with(pipelined, func(c *rig.Clients) { c.RESP3 = true })
	limited := with(pipelined, func(c *rig.Clients) { c.Rules = "~session:* ~cart:* ~key:* +@read +@write -@dangerous" })

	usual := rig.Setup{Args: []string{"--unixsocket", rig.UnixSocket}, Data: texts.Data}
	driver := func(name string) rig.Setup {
		return rig.Setup{SorrelArgs: []string{"--io-driver", name}, Data: texts.Data}
	}
	tagged := holding("SET {tag}{key} {data:14}", 1_000_000, 0)
	return slices.Concat(
		// The first is there for the others to be compared with.
		[]workload{
			{"usual/get", usual, get, pipelined, noNulls},
			{"acl/get", usual, get, limited, noNulls},
			{"miss/get", usual, "GET nil:{key}", pipelined, allNulls},
			{"resp3/get", usual, get, resp3, noNulls},
			{"zipf/get", usual, "GET key:{zipf}", pipelined, noNulls},
			{"zipf/set", usual, "SET key:{zipf} {data:14}", pipelined, noNulls},
			{"tls-unpipelined/get", usual, get, with(rig.Unpipelined, overTLS), noNulls},
			{"unix-unpipelined/get", usual, get, with(rig.Unpipelined, overUnix), noNulls},
		},
		getAndSet("tls", usual, with(pipelined, overTLS)),
		getAndSet("unix", usual, with(pipelined, overUnix)),
		getAndSet("1-connection", usual, rig.One),
		getAndSet("1-connection-pipelined", usual, clients(1, 32))[:1],
		getAndSet("5000-connections", usual, clients(5000, 1)),
		getAndSet("pipeline-4", usual, clients(50, 4)),
		getAndSet("pipeline-1000", usual, clients(50, 1000)),
		getAndSet("epoll", driver("epoll"), pipelined),
		getAndSet("epoll-unpipelined", driver("epoll"), rig.Unpipelined)[:1],
		getAndSet("net", driver("net"), pipelined),
		getAndSet("net-unpipelined", driver("net"), rig.Unpipelined)[:1],
		getAndSet("1kb", rig.Holding(rig.Values1KB), pipelined),
		getAndSet("100kb", values100KB, rig.Unpipelined),
		getAndSet("100kb-tls", values100KB, with(rig.Unpipelined, overTLS))[:1],
		getAndSet("300kb", holding("SET key:{key} {data:300000}", 600, 0), rig.Unpipelined),
		getAndSet("10mb", values10MB, rig.Few),
		getAndSet("long-key", holding("SET {pad:190}{key} {data:14}", 1_000_000, 0), pipelined),
		getAndSet("hot-key", holding(rig.Texts.Fill, 1, 0), pipelined),
		getAndSet("hash-tag", tagged, pipelined),
		getAndSet("hash-tag-cluster", rig.LoneNode(tagged.Data...), pipelined),
		getAndSet("20m-keys", rig.Holding(rig.Texts.Sized(20_000_000, 0)), pipelined),
		[]workload{
			{"resp3/hgetall", rig.Holding(rig.Hashes), "HGETALL key:{key}", resp3, noNulls},
			{"fresh/set", holding("", 1_000_000, 0), rig.Texts.Fill, pipelined, noNulls},
		},
	)
}

// getAndSet reads and overwrites the keys of a setup that was filled by SET.
func getAndSet(shape string, setup rig.Setup, c rig.Clients) []workload {
	set := setup.Data[0].Fill
	return []workload{
		{shape + "/get", setup, "GET " + strings.Fields(set)[1], c, noNulls},
		{shape + "/set", setup, set, c, noNulls},
	}
}
