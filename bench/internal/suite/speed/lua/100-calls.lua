local total = 0
for i = 1, tonumber(ARGV[1]) do
  total = total + redis.call('HINCRBY', KEYS[1], 'field:' .. i, 1)
end
return total
