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

// These are shaped like applications' scripts.
const (
	// cycleJob adds a job, takes the oldest and completes it. Like a queue library's scripts, it starts with helpers.
	cycleJob = `
local call = redis.call
local function emit(events, limit, name, id, ...)
  call('XADD', events, 'MAXLEN', '~', limit, '*', 'event', name, 'jobId', id, ...)
end
local function settings(meta)
  local found = call('HMGET', meta, 'paused', 'maxEvents', 'concurrency')
  return found[1] ~= false, tonumber(found[2]) or 100
end
local function toMap(list)
  local map = {}
  for i = 1, #list, 2 do map[list[i]] = list[i + 1] end
  return map
end
local function store(key, name, data, options, now)
  local fields = {'name', name, 'data', cjson.encode(data), 'options', cmsgpack.pack(options), 'timestamp', now}
  if options['priority'] then
    table.insert(fields, 'priority')
    table.insert(fields, options['priority'])
  end
  call('HSET', key, unpack(fields))
end
local function fail(key, id) return redis.error_reply('job ' .. id .. ' has no key ' .. key) end

local prefix, now = KEYS[1] .. ':', tonumber(ARGV[2])
local paused, limit = settings(KEYS[1])
local id = call('HINCRBY', KEYS[1], 'id', 1)
store(prefix .. id, 'mail', {to = ARGV[1], retries = 3, tags = {'a', 'b'}}, {attempts = 5, priority = 2, keep = false}, now)
call('LPUSH', prefix .. 'wait', id)
emit(KEYS[2], limit, 'waiting', id)
if paused then return 0 end

id = call('RPOPLPUSH', prefix .. 'wait', prefix .. 'active')
local key = prefix .. id
if call('EXISTS', key) == 0 then return fail(key, id) end
call('SET', key .. ':lock', ARGV[1], 'PX', 30000)
local job = toMap(call('HGETALL', key))
local options, data = cmsgpack.unpack(job.options), cjson.decode(job.data)
call('LREM', prefix .. 'active', -1, id)
if not options.keep and data.retries < options.attempts then call('DEL', key, key .. ':lock') end
emit(KEYS[2], limit, 'completed', id, 'result', tostring(data.retries))
return {id, job.name, job.data}`

	// weighWindows counts in two fixed windows, and weighs the older by its overlap with a sliding one.
	weighWindows = `
local limit, width, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local window = math.floor(now / width)
local current, previous = string.format('w%d', window), string.format('w%d', window - 1)
local counts = redis.call('HMGET', KEYS[1], current, previous)
local used = math.floor((tonumber(counts[2]) or 0) * (1 - now % width / width)) + (tonumber(counts[1]) or 0)
if used >= limit then
  return {0, 0, (window + 1) * width - now}
end
if redis.call('HINCRBY', KEYS[1], current, 1) == 1 then
  redis.call('PEXPIRE', KEYS[1], 86400000)
end
return {1, math.max(0, limit - used - 1), (window + 1) * width - now}`

	sumFields = `
local total = 0
for i = 1, tonumber(ARGV[1]) do
  total = total + redis.call('HINCRBY', KEYS[1], 'field:' .. i, 1)
end
return total`

	bucketLibrary = `#!lua name=bench
local function refill(tokens, last, now, rate, capacity)
  return math.min(capacity, tokens + math.max(0, now - last) * rate / 1000)
end
redis.register_function('take_token', function(keys, args)
  local capacity, rate, now = tonumber(args[1]), tonumber(args[2]), tonumber(args[3])
  local state = redis.call('HMGET', keys[1], 'tokens', 'last')
  local tokens = refill(tonumber(state[1]) or capacity, tonumber(state[2]) or now, now, rate, capacity)
  local allowed = tokens >= 1
  if allowed then tokens = tokens - 1 end
  redis.call('HSET', keys[1], 'tokens', tokens, 'last', now)
  return {allowed and 1 or 0, math.floor(tokens)}
end)`
)

// A released lock is taken again at once, by a plain SET, so that every release finds one.
var scriptWorkloads = []workload{
	scripted("lock-release", releaseLock, "SET lock:{key} {elem}", "1 lock:{key} {elem}; SET lock:{key} {elem} PX 86400000"),
	scripted("rate-limit", slideWindow, "ZADD rate:{key} 0 {data:12}", "1 rate:{key} 1000 100 {data:12}"),
	scripted("stock", takeStock, "SET stock:{key} {digits:9}", "1 stock:{key} {digits:1}"),
}

var applicationWorkloads = []workload{
	{"job-queue", dataset{fill: "HSET queue:{key} id 0; XADD events MAXLEN 1 * event start", keys: 1000}, evalSHA(cycleJob) + "2 queue:{key} events {data:12} 17{digits:11}", pipelined, noNulls},
	scripted("window-counter", weighWindows, "HSET rate:{key} w0 0", "1 rate:{key} 1000 60000 1700000040{digits:3}"),
	{"100-calls", dataset{fill: "HSET counts:{key} field:1 0", keys: 1000}, evalSHA(sumFields) + "1 counts:{key} 100", pipelined, noZeros},
	{"fcall", dataset{fill: "HSET bucket:{key} tokens 100", keys: 100_000}, "FCALL take_token 1 bucket:{key} 100 10 170000000{digits:4}", pipelined, noNulls},
}

var computeWorkloads = []workload{scripted("sieve", countPrimes, "SET key:{key} 0", "0 1000")}

func scripted(name, source, fill, args string) workload {
	return workload{name, dataset{fill: fill, keys: 100_000}, evalSHA(source) + args, pipelined, noZeros}
}

func evalSHA(source string) string { return fmt.Sprintf("EVALSHA %x ", sha1.Sum([]byte(source))) }

// loadScript gives the servers the script or the library that a workload calls, if there is one.
func (b *bench) loadScript(w workload) error {
	var load []string
	if strings.HasPrefix(w.request, "FCALL take_token ") {
		load = []string{"FUNCTION", "LOAD", "REPLACE", bucketLibrary}
	}
	for _, source := range []string{releaseLock, slideWindow, takeStock, countPrimes, cycleJob, weighWindows, sumFields} {
		if strings.HasPrefix(w.request, evalSHA(source)) {
			load = []string{"SCRIPT", "LOAD", source}
		}
	}
	if load == nil {
		return nil
	}
	return all(b.servers, func(s *server.Server) error {
		_, err := s.Do(load...)
		return err
	})
}
