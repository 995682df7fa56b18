-- A review lives in its item's shard, and its user's shard links to it. Each change on the item's
-- side enters the journal, and leaves it once the user's side has followed.

-- A record is a date, the size of its digests, the digests, and a JSON array that starts with
-- the rating.
local function rating(record)
  return record ~= '' and tonumber(record:match('^%[([^,]+)', 10 + record:byte(9))) or 0
end

-- What the user's side has yet to learn: the change's serial, the date on which the review was
-- written if it is shown, and whether it is hidden.
local function pending(user, item)
  local serial = call('ZSCORE', P .. 'journal', user .. '\0' .. item)
  if not serial then return false end
  local written = call('ZSCORE', P .. 'o:i:' .. item, user)
  return {tonumber(serial), tonumber(written or NEVER), call('HEXISTS', P .. 'h:i:' .. item, user)}
end

local function checksum(shown, hidden, marker_names)
  local parts = {shown, hidden}
  for at = 1, #marker_names, 16 do
    parts[#parts + 1] = field('markers', marker_names:sub(at, at + 15))
  end
  return redis.sha1hex(table.concat(parts, '|'))
end

-- Puts a review in an id's history, and says whether it is new there or now has a later place.
local function place(name, counterpart, written)
  local before = call('ZSCORE', P .. 'o:' .. name, counterpart)
  call('ZADD', P .. 'o:' .. name, written, counterpart)
  return not before or tonumber(before) < tonumber(written)
end

local function replace_shown(user, item, old, shown, written, serving, fingerprint)
  put_field('t:' .. item, user, shown)
  if shown == '' then call('ZREM', P .. 'o:i:' .. item, user) end
  local advanced = shown ~= '' and place('i:' .. item, user, written)
  if old == '' or shown == '' then call('INCRBY', P .. 'count', old == '' and 1 or -1) end
  if shown ~= '' or call('EXISTS', P .. 't:' .. item) == 1 then
    call('HINCRBYFLOAT', P .. 'sums', item, rating(shown) - rating(old))
  else
    call('HDEL', P .. 'sums', item)
  end
  revise('i:' .. item, shown ~= '' and serving or '', fingerprint, advanced)
end

-- Gives each pair its next state, unless it has changed since the caller read it: that replies 0.
-- A row that expects nothing changes nothing. The last marker that it names is the pair's own.
function verbs.swap(serving)
  tick()
  return each_row(3, 9, function(user, item, expected, marker_names, shown, hidden, written,
                                 marker, fingerprint)
    if expected == '' then return {1, pending(user, item)} end
    local old, old_hidden = field('t:' .. item, user), field('h:i:' .. item, user)
    if expected ~= checksum(old, old_hidden, marker_names) then return {0, pending(user, item)} end
    if marker ~= '' then call('HSET', P .. 'markers', marker_names:sub(-16), marker) end
    if old == shown and old_hidden == hidden then return {1, pending(user, item)} end

    local serial = tick()
    call('ZADD', P .. 'journal', serial, user .. '\0' .. item)
    if old_hidden ~= hidden then put_field('h:i:' .. item, user, hidden) end
    if old ~= shown then replace_shown(user, item, old, shown, written, serving, fingerprint) end
    return {1, {serial, shown == '' and NEVER or tonumber(written), hidden == '' and 0 or 1}}
  end)
end

-- The user's side. The fence keeps a late or repeated step from undoing a later one.
function verbs.link(serving)
  tick()
  return each_row(3, 6, function(user, item, serial, written, hidden, fence)
    if tonumber(serial) > tonumber(call('HGET', P .. 'fences', fence) or 0) then
      call('HSET', P .. 'fences', fence, serial)
      local hiding = P .. 'h:u:' .. user
      if hidden == '1' then
        call('HSET', hiding, item, '1')
        call('ZADD', P .. 'ids:h', 0, user)
      elseif call('HDEL', hiding, item) == 1 and call('EXISTS', hiding) == 0 then
        call('ZREM', P .. 'ids:h', user)
      end
      if tonumber(written) ~= NEVER then
        revise('u:' .. user, serving, nil, place('u:' .. user, item, written))
      elseif call('ZREM', P .. 'o:u:' .. user, item) == 1 then
        revise('u:' .. user, '')
      end
    end
  end)
end

function verbs.settle(journal)
  return each_row(3, 3, function(user, item, serial)
    local entry = user .. '\0' .. item
    local latest = tonumber(call('ZSCORE', P .. journal, entry) or 0) == tonumber(serial)
    if latest then call('ZREM', P .. journal, entry) end
  end)
end

function verbs.journal(age)
  local replies = {}
  for k, entry in ipairs(older_than(P .. 'journal', age)) do
    local user, item = entry:match('^(%Z+)%z(%Z+)$')
    replies[k] = {user, item, pending(user, item)}
  end
  return replies
end

function verbs.links()
  return each_row(2, 1, function(name)
    return {call('ZRANGE', P .. 'o:' .. name, 0, -1), call('HKEYS', P .. 'h:' .. name)}
  end)
end

-- An id's revision, its count, and one string of its newest counterparts, each with its date.
function verbs.outlines(limit)
  return each_row(3, 1, function(name)
    local order = P .. 'o:' .. name
    local newest = tonumber(limit) > 0 and call('ZRANGE', order, 0, limit - 1, 'REV', 'WITHSCORES')
    local revision = tonumber(call('GET', P .. 'r:' .. name) or 0)
    return {revision, call('ZCARD', order), table.concat(newest or {}, '\0')}
  end)
end

-- Whether a sorted set puts one member before another. Lua's own `<` follows the server's locale.
local function precedes(a, b)
  for at = 1, math.min(#a, #b) do
    if a:byte(at) ~= b:byte(at) then return a:byte(at) < b:byte(at) end
  end
  return #a < #b
end

-- The counterparts that follow a position in a history. Any number of reviews may share its date.
function verbs.older(name, written, counterpart, limit)
  local order = P .. 'o:' .. name
  local low = call('ZCOUNT', order, '(' .. written, '+inf')
  local high = low + call('ZCOUNT', order, written, written)
  while low < high do
    local middle = math.floor((low + high) / 2)
    local member = call('ZRANGE', order, middle, middle, 'REV')[1]
    if precedes(member, counterpart) then high = middle else low = middle + 1 end
  end
  return call('ZRANGE', order, low, low + limit - 1, 'REV')
end

function verbs.ratings(item)
  return {call('HGET', P .. 'sums', item), call('HLEN', P .. 't:' .. item)}
end

function verbs.counts()
  local reviews = tonumber(call('GET', P .. 'count') or 0)
  return {reviews, call('ZCARD', P .. 'ids:u'), call('ZCARD', P .. 'ids:i')}
end
