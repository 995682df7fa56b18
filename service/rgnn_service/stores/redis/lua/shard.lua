-- What every verb shares. A call runs one verb, on one shard, atomically.
--
-- KEYS[1] is the shard's prefix, whose hash tag puts all of its keys in one slot. No key of that
-- very name exists, so Cluster redirects the call while the slot moves, and never runs half of it.
-- ARGV is the verb, its own arguments, and then rows of equal width.

local P, call, verbs = KEYS[1], redis.call, {}
local NEVER, LOG_LENGTH = -2, 1024
local TRAIL_SIZE = 8 * 4096

-- Calls `handle` with each row, and gives one reply for each: what it returned, or else 1.
local function each_row(first, width, handle)
  local replies = {}
  for at = first, #ARGV, width do
    replies[#replies + 1] = handle(unpack(ARGV, at, at + width - 1)) or 1
  end
  return replies
end

local function field(key, name)
  return call('HGET', P .. key, name) or ''
end

local function put_field(key, name, value)
  if value == '' then call('HDEL', P .. key, name) else call('HSET', P .. key, name, value) end
end

local function now()
  local time = call('TIME')
  return time[1] * 1000000 + time[2]
end

-- The members whose scores are over `age` from now: a clock that was fast leaves them ahead.
local function older_than(key, age)
  if tonumber(age) == 0 then return call('ZRANGE', key, 0, -1) end
  local members = call('ZRANGE', key, '-inf', now() - age, 'BYSCORE')
  for _, member in ipairs(call('ZRANGE', key, now() + age, '+inf', 'BYSCORE')) do
    members[#members + 1] = member
  end
  return members
end

-- The time in microseconds, but never the same twice. The dispatcher stores the last one, so a
-- verb that ticks always writes, and the WAIT behind a retry covers the first attempt too.
local clock
local function tick()
  clock = (clock or math.max(now(), tonumber(call('GET', P .. 'clock') or 0))) + 1
  return clock
end

-- Each version that holds anything here, and whether it is tracked.
local known_versions
local function versions()
  if not known_versions then
    known_versions = {}
    local flat = call('HGETALL', P .. 'versions')
    for k = 1, #flat, 2 do known_versions[flat[k]] = flat[k + 1] == '1' end
  end
  return known_versions
end

-- A reader never stops between the entries of one call, so the trail leaves those places out.
local logged
local function log(entry)
  local position, previous = tick(), not logged and call('GET', P .. 'log:end')
  local trail = P .. 'log:trail'
  if previous and call('APPEND', trail, struct.pack('>d', previous)) >= 2 * TRAIL_SIZE then
    call('SET', trail, call('GETRANGE', trail, -TRAIL_SIZE, -1))
  end
  logged = true
  call('ZADD', P .. 'log', position, entry)
  call('SET', P .. 'log:end', position)
  if call('ZCARD', P .. 'log') > LOG_LENGTH then
    call('SET', P .. 'log:start', call('ZPOPMIN', P .. 'log')[2])
  end
end

-- Puts an id in a listing or takes it out, and says whether that changed anything.
local function list_id(listing, id, listed)
  local ids = P .. 'ids:' .. listing
  return (listed and call('ZADD', ids, 0, id) or call('ZREM', ids, id)) == 1
end

-- Whether a user (`u:ann`) has reviews, or an item (`i:kettle`) has any kind of record.
local function is_known(name)
  return call('EXISTS', P .. 'r:' .. name) == 1 or name:sub(1, 1) == 'i'
    and (call('HEXISTS', P .. 'items', name) == 1 or call('ZSCORE', P .. 'ids:ei', name:sub(3)))
end

local function forget(name)
  for version in pairs(versions()) do call('HDEL', P .. 'learned:' .. version, name) end
end

-- Logs an item as changed, or else as gone.
local function announce(item, fingerprint)
  if is_known('i:' .. item) then return log(item) end
  forget('i:' .. item)
  call('ZREM', P .. 'log', item)
  log('\0' .. fingerprint)
end

-- Raises the revision of an id whose reviews or description changed. If its history has only
-- `advanced`, a reader can tell what its packed windows lack, so those stay.
local function revise(name, serving, fingerprint, advanced)
  local side, id, revision = name:sub(1, 1), name:sub(3), tick()
  local reviewed = call('EXISTS', P .. 'o:' .. name) == 1
  local empty = not reviewed and call('HEXISTS', P .. 'descriptions', name) == 0
  list_id(side, id, reviewed)
  if empty then call('DEL', P .. 'r:' .. name) else call('SET', P .. 'r:' .. name, revision) end
  for version, tracked in pairs(versions()) do
    local stays = version == serving or advanced and version:find('%+window$')
    if empty or not stays then call('DEL', P .. 'p:' .. version .. ':' .. name) end
    local outdated = P .. 'outdated:' .. version .. ':' .. side
    if empty then
      call('ZREM', outdated, id)
    elseif tracked then
      call('ZADD', outdated, revision, id)
    end
  end
  if side == 'u' and empty then
    forget(name)
  elseif side == 'i' and (empty or next(versions())) then
    announce(id, fingerprint)
  end
end
