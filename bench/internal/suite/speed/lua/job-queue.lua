-- Adds a job, takes the oldest and completes it. Like a queue library's scripts, it starts with helpers.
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
return {id, job.name, job.data}
