local stock = tonumber(redis.call('GET', KEYS[1]))
local wanted = tonumber(ARGV[1])
if not stock or stock < wanted then
  return 0
end
return redis.call('DECRBY', KEYS[1], wanted)
