package main

import (
	"crypto/sha1"
	"fmt"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/server"
)

const (
	releaseLock = `
if redis.call('GET', KEYS[1]) == ARGV[1] then
  return redis.call('DEL', KEYS[1])
end
return 0`

	slideWindow = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local window, limit = tonumber(ARGV[1]), tonumber(ARGV[2])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
local used = redis.call('ZCARD', KEYS[1])
if used >= limit then
  return 0
end
redis.call('ZADD', KEYS[1], now, ARGV[3])
redis.call('PEXPIRE', KEYS[1], 86400000)
return limit - used`

	takeStock = `
local stock = tonumber(redis.call('GET', KEYS[1]))
local wanted = tonumber(ARGV[1])
if not stock or stock < wanted then
  return 0
end
return redis.call('DECRBY', KEYS[1], wanted)`

	countPrimes = `
local limit, composite, primes = tonumber(ARGV[1]), {}, {}
for n = 1, limit do composite[n] = false end
for n = 2, limit do
  if not composite[n] then
    primes[#primes + 1] = n
    for multiple = n * n, limit, n do composite[multiple] = true end
  end
end
local sum = 0
for i, prime in ipairs(primes) do sum = (sum * 31 + prime * i) % 1000003 end
return sum`
)

// A released lock is taken again at once, by a plain SET, so that every release finds one.
var scriptWorkloads = []workload{
	scripted("lock-release", releaseLock, "SET lock:{key} {elem}", "1 lock:{key} {elem}; SET lock:{key} {elem} PX 86400000"),
	scripted("rate-limit", slideWindow, "ZADD rate:{key} 0 {data:12}", "1 rate:{key} 1000 100 {data:12}"),
	scripted("stock", takeStock, "SET stock:{key} {digits:9}", "1 stock:{key} {digits:1}"),
}

var computeWorkloads = []workload{scripted("sieve", countPrimes, "SET key:{key} 0", "0 1000")}

func scripted(name, source, fill, args string) workload {
	return workload{name, dataset{fill: fill, keys: 100_000}, evalSHA(source) + args, pipelined, noZeros}
}

func evalSHA(source string) string { return fmt.Sprintf("EVALSHA %x ", sha1.Sum([]byte(source))) }

// loadScript gives the servers the script that a workload calls, if there is one.
func (b *bench) loadScript(w workload) error {
	for _, source := range []string{releaseLock, slideWindow, takeStock, countPrimes} {
		if strings.HasPrefix(w.request, evalSHA(source)) {
			return all(b.servers, func(s *server.Server) error {
				_, err := s.Do("SCRIPT", "LOAD", source)
				return err
			})
		}
	}
	return nil
}
