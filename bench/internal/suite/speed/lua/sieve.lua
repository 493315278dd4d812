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
return sum
