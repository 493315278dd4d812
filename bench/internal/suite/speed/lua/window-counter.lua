-- Counts in two fixed windows, and weighs the older by its overlap with a sliding one.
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
return {1, math.max(0, limit - used - 1), (window + 1) * width - now}
