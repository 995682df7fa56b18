-- These verbs run on the one shard that holds the settings and the bundles.

local function holds(holder)
  return call('HGET', P .. 'lease', 'holder') == holder
end

function verbs.lease(holder, micros, renewing)
  -- One that ends over an hour from now was taken while the clock was fast.
  local left = tonumber(call('HGET', P .. 'lease', 'ends') or 0) - now()
  local running = 0 < left and left < 3600e6
  if not holds(holder) and (running or renewing == '1') then return 0 end
  call('HSET', P .. 'lease', 'holder', holder, 'ends', now() + micros)
  return 1
end

function verbs.stage(version, manifest, bundle)
  call('HSET', P .. 'manifests', version, manifest)
  call('SET', P .. 'bundle:' .. version, bundle)
end

function verbs.switch(version, holder)
  if not holds(holder) then return 0 end
  local switched = tick()
  call('ZADD', P .. 'published', switched, version)
  call('MSET', P .. 'live', version, P .. 'switched', switched)
  return 1
end

function verbs.withdraw(version, holder)
  if not holds(holder) or call('GET', P .. 'live') == version then return 0 end
  call('ZREM', P .. 'published', version)
  return 1
end

function verbs.forget_bundle(version)
  call('UNLINK', P .. 'bundle:' .. version)
  call('HDEL', P .. 'manifests', version)
end

function verbs.versions()
  return {call('ZRANGE', P .. 'published', 0, -1), call('HGETALL', P .. 'manifests')}
end
