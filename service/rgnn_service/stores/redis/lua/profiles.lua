-- A stored profile starts with its revision, in 16 digits.

function verbs.put(version, announce)
  local replies = {}
  for name, value in rows(4, 2) do
    local key, revision = P .. 'p:' .. version .. ':' .. name, tonumber(value:sub(1, 16))
    local current = tonumber(call('GET', P .. 'r:' .. name) or 0)
    local accepted = versions()[version] and (revision == current or (revision < current
      and revision >= (tonumber(call('GETRANGE', key, 0, 15)) or math.huge)))
    if accepted then
      local side, id = name:sub(1, 1), name:sub(3)
      call('SET', key, value)
      if revision == current then call('ZREM', P .. 'outdated:' .. version .. ':' .. side, id) end
      if side == 'i' and announce == '1' then log(id) end
    end
    replies[#replies + 1] = accepted and 1 or 0
  end
  return replies
end

function verbs.put_learned(version, read)
  local replies = {}
  for name, arrays, marker in rows(4, 3) do
    local wanted = versions()[version] and call('EXISTS', P .. 'r:' .. name) == 1
      and marked(marker) < tonumber(read)
    replies[#replies + 1] = wanted and call('HSET', P .. 'learned:' .. version, name, arrays) or 0
  end
  return replies
end

function verbs.count_outdated(version)
  local key = P .. 'outdated:' .. version
  return {call('ZCARD', key .. ':i'), call('ZCARD', key .. ':u')}
end

function verbs.outdated(version, side, age)
  return older_than(P .. 'outdated:' .. version .. ':' .. side, age)
end

function verbs.set_available()
  local replies = {}
  for item, available in rows(2, 2) do
    replies[#replies + 1] = call(available == '1' and 'SREM' or 'SADD', P .. 'unavailable', item)
    log_item(item)
  end
  tick()
  return replies
end

-- The entries after a position, or false if some of them were dropped, or if the log never stood
-- at that position: then the store was restored, or failed over to a replica that was behind.
function verbs.changes(position)
  if tonumber(position) < tonumber(call('GET', P .. 'log:start') or 0) then return {false} end
  local trail = call('GET', P .. 'log:trail') or ''
  if position ~= '0' and not trail:find(struct.pack('>d', position), 1, true) then
    return {false}
  end
  return {call('ZRANGE', P .. 'log', '(' .. position, '+inf', 'BYSCORE')}
end

function verbs.untrack(version)
  if versions()[version] then call('HSET', P .. 'versions', version, 0) end
  call('UNLINK', P .. 'outdated:' .. version .. ':i', P .. 'outdated:' .. version .. ':u')
end

function verbs.forget_version(version)
  call('UNLINK', P .. 'learned:' .. version)
  call('HDEL', P .. 'versions', version)
end
