package soak

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	clientCount = 24
	// Each client sends one request, of about ten commands, in each period.
	period = 25 * time.Millisecond
	// A connection lasts for this many requests on average.
	meanConnectionRequests = 200

	keys, elements = 20_000, 10
)

// lasting is the data that is always there. The requests change it without making it larger.
var lasting = []rig.Dataset{
	{Fill: "SET text:{elem} {data:100}; HSET hash:{key} {elem} {data:20}; RPUSH list:{key} {data:20}; SADD set:{key} {elem}", Keys: keys, Elements: elements},
	{Fill: "ZADD zset:{key} {digits:6} {elem}; ZADD board {digits:6} {elem}; XADD log:{key} * reading {data:20}", Keys: keys, Elements: elements},
	{Fill: "SET page:{key} {data:1000}; SET count:{key} 1", Keys: keys},
}

// requests are taken in turn. Keys with {data} in their names are new each time, and expire within ten seconds.
var requests = []string{
	"GET text:{elem}; SET text:{elem} {data:100}; INCR count:{key}; MGET count:{rand} page:{rand}; SET page:{key} {data:1000};" +
		"SET {data:12} {data:40} PX {digits:4}; SET {data:12} {data:700} PX {digits:4}; SET {data:12} {data:9000} PX {digits:3}",
	"HGETALL hash:{key}; HSET hash:{key} {elem} {data:20}; LPUSH list:{key} {data:20}; BRPOP list:{key} 0; LRANGE list:{key} 0 -1;" +
		"SREM set:{key} {elem}; SADD set:{key} {elem}; SUNION set:{key} set:{rand}; HSETEX fields PX {digits:4} FIELDS 1 {data:12} {data:30}",
	"ZADD zset:{key} {digits:6} {elem}; ZADD board {digits:6} {elem}; ZRANGE board 0 9; ZRANK board {elem};" +
		"XADD log:{key} MAXLEN {size} * reading {data:20}; XRANGE log:{key} - +; PUBLISH news {data:50}; SCAN 0",
	"WATCH count:{key}; MULTI; DEL cart:{key}; HSET cart:{key} {data:8} {data:200} {data:8} {data:20}; PEXPIRE cart:{key} {digits:4}; EXEC;" +
		"EVAL return(redis.call('INCR',KEYS[1])) 1 count:{key}; PFADD seen:{below:50} {elem}; SETBIT bits:{below:50} {digits:5} {below:2}",
}

// farewells are what a connection is doing when it is closed.
var farewells = [][]string{{"QUIT"}, {"SUBSCRIBE", "news"}, {"BLPOP", "nothing", "0"}, {"MULTI"}, {"ZRANGE", "board", "0", "999"}}

// traffic hands out requests, and collects their latencies.
type traffic struct {
	addr netip.AddrPort

	mu        sync.Mutex
	sources   []*template.Source
	sent      int
	latencies []time.Duration
}

func newTraffic(addr netip.AddrPort, space template.Space) (*traffic, error) {
	t := &traffic{addr: addr}
	for _, text := range requests {
		request, err := template.Parse(text)
		if err != nil {
			return nil, err
		}
		t.sources = append(t.sources, request.Source(space))
	}
	return t, nil
}

// runClient is one client after another, each until it leaves.
func (t *traffic) runClient(ctx context.Context) error {
	due := time.Now().Add(rand.N(period))
	for ctx.Err() == nil {
		c, err := resp.Dial(t.addr)
		if err != nil {
			return err
		}
		for left := rand.N(2 * meanConnectionRequests); left > 0 && err == nil && ctx.Err() == nil; left-- {
			time.Sleep(time.Until(due))
			err, due = t.exchange(c, due), due.Add(period)
		}
		err = cmp.Or(err, c.Send(resp.AppendCommand(nil, farewells[rand.N(len(farewells))]...)))
		time.Sleep(time.Until(due.Add(-period / 2)))
		if c.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (t *traffic) exchange(c *resp.Client, due time.Time) error {
	t.mu.Lock()
	t.sent++
	batch := t.sources[t.sent%len(t.sources)].Next(1, 1)[0]
	request := bytes.Clone(batch.Bytes)
	t.mu.Unlock()
	if err := c.Send(request); err != nil {
		return err
	}
	_, err := c.Await(batch.Commands)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.latencies = append(t.latencies, time.Since(due))
	return err
}

// takeLatencies returns those since the last call, in order of size.
func (t *traffic) takeLatencies() []time.Duration {
	t.mu.Lock()
	taken := t.latencies
	t.latencies = nil
	t.mu.Unlock()
	slices.Sort(taken)
	return taken
}
