#!lua name=bench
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
end)
