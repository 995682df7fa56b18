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
    local erased = field('markers', marker)
    local wanted = versions()[version] and call('EXISTS', P .. 'r:' .. name) == 1
      and (erased == '' or struct.unpack('>d', erased) < tonumber(read))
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

function verbs.track(version)
  call('HSET', P .. 'versions', version, 1)
end

function verbs.untrack(version)
  if versions()[version] then call('HSET', P .. 'versions', version, 0) end
  call('UNLINK', P .. 'outdated:' .. version .. ':i', P .. 'outdated:' .. version .. ':u')
end

function verbs.forget_version(version)
  call('UNLINK', P .. 'learned:' .. version)
  call('HDEL', P .. 'versions', version)
end
