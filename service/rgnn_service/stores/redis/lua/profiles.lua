-- A stored profile starts with its revision, in 16 digits.

function verbs.put(version, announce)
  return each_row(4, 2, function(name, value)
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
  end)
end

function verbs.put_learned(version, read)
  return each_row(4, 3, function(name, arrays, marker)
    local erased = field('markers', marker)
    local wanted = versions()[version] and is_known(name)
      and (erased == '' or struct.unpack('>d', erased) < tonumber(read))
    if wanted then put_field('learned:' .. version, name, arrays) end
  end)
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
