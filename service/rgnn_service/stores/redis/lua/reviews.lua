-- A review lives in its item's shard, and its user's shard links to it. Each change on the item's
-- side enters the journal, and leaves it once the user's side has followed.

-- A stored review's date of last edit, digests and body.
local function stored(user, item)
  local packed = call('HGET', P .. 't:' .. item, user)
  if not packed then return NEVER, '', nil end
  local edited, size = struct.unpack('>dB', packed)
  return edited, packed:sub(10, 9 + size), packed:sub(10 + size)
end

-- A body is a JSON array that starts with the rating.
local function rating(body)
  return body and tonumber(body:match('^%[([^,]+)')) or 0
end

local function changed(user, item, old_body, body, serving, fingerprint)
  if not (old_body and body) then call('INCRBY', P .. 'count', body and 1 or -1) end
  if call('EXISTS', P .. 't:' .. item) == 1 then
    call('HINCRBYFLOAT', P .. 'sums', item, rating(body) - rating(old_body))
  else
    call('HDEL', P .. 'sums', item)
  end
  call('ZADD', P .. 'journal', tick(), user .. '\0' .. item)
  revise('i:' .. item, serving, fingerprint)
end

-- What the user's side has yet to learn: the change's serial, and the review's two dates.
local function pending(user, item)
  local serial = call('ZSCORE', P .. 'journal', user .. '\0' .. item)
  if not serial then return false end
  local written = call('ZSCORE', P .. 'o:i:' .. item, user)
  return {tonumber(serial), tonumber(written or NEVER), (stored(user, item))}
end

local function was_deleted(marker, edited, digest, stamped)
  local date, removed, digests = marked(marker)
  return edited <= date or (digests:find(digest, 1, true) and (stamped or edited <= removed))
end

function verbs.write(serving)
  local replies = {}
  for user, item, written, edited, body, digest, stamped, pair_marker, item_marker, erased
    in rows(3, 10) do
    edited, stamped = tonumber(edited), stamped == '1'
    local old_edited, digests, old_body = stored(user, item)
    local result = old_body and 'updated' or 'created'
    if body == old_body or (stamped and digests:sub(1, #digest) == digest) then
      result = 'unchanged'
    elseif edited < old_edited or edited <= tonumber(erased) or edited <= marked(item_marker)
      or was_deleted(pair_marker, edited, digest, stamped) then
      result = 'stale'
    else
      digests = (digest .. digests):sub(1, DIGESTS_SIZE)
      call('HSET', P .. 't:' .. item, user, struct.pack('>dB', edited, #digests) .. digests .. body)
      call('ZADD', P .. 'o:i:' .. item, written, user)
      changed(user, item, old_body, body, serving)
    end
    replies[#replies + 1] = {result, pending(user, item)}
  end
  tick() -- always a write, so that the WAIT behind a retry covers the first attempt
  return replies
end

function verbs.remove()
  local replies = {}
  for user, item, date, after, through, marker, fingerprint in rows(2, 7) do
    local edited, digests, body = stored(user, item)
    local spared = tonumber(after) < edited and edited <= tonumber(through)
    if not spared and date ~= '' then mark(marker, tonumber(date), edited, digests) end
    if not spared and body then
      call('HDEL', P .. 't:' .. item, user)
      call('ZREM', P .. 'o:i:' .. item, user)
      changed(user, item, body, nil, '', fingerprint)
    end
    replies[#replies + 1] = {(not spared and body) and 1 or 0, pending(user, item)}
  end
  tick()
  return replies
end

-- The user's side. The fence keeps a late or repeated step from undoing a later one.
-- Replies 0 where the user was erased after the review passed the item's side.
function verbs.link(serving)
  local replies = {}
  for user, item, serial, written, edited, pair_marker, user_marker in rows(3, 7) do
    local exists = tonumber(written) ~= NEVER
    local erased = exists and tonumber(edited) <= marked(user_marker)
    local fence = tonumber(call('HGET', P .. 'fences', pair_marker) or 0)
    if not erased and tonumber(serial) > fence then
      call('HSET', P .. 'fences', pair_marker, serial)
      if exists then
        call('ZADD', P .. 'o:u:' .. user, written, item)
      else
        call('ZREM', P .. 'o:u:' .. user, item)
      end
      revise('u:' .. user, exists and serving or '')
    end
    replies[#replies + 1] = erased and 0 or 1
  end
  tick()
  return replies
end

function verbs.settle()
  local replies = {}
  for user, item, serial in rows(2, 3) do
    local entry = user .. '\0' .. item
    local latest = tonumber(call('ZSCORE', P .. 'journal', entry) or 0) == tonumber(serial)
    replies[#replies + 1] = latest and call('ZREM', P .. 'journal', entry) or 0
  end
  return replies
end

function verbs.journal(age)
  local replies = {}
  local before = tonumber(age) > 0 and now() - age or '+inf'
  for k, entry in ipairs(call('ZRANGE', P .. 'journal', '-inf', before, 'BYSCORE')) do
    local user, item = entry:match('^(%Z+)%z(%Z+)$')
    replies[k] = {user, item, pending(user, item)}
  end
  return replies
end

function verbs.marked()
  local replies = {}
  for marker in rows(2, 1) do replies[#replies + 1] = (marked(marker)) end
  return replies
end

function verbs.begin_erasure(name, date, marker)
  mark(marker, tonumber(date), NEVER, '')
  call('HSET', P .. 'erasures', name, date)
  for version in pairs(versions()) do call('HDEL', P .. 'learned:' .. version, name) end
end

function verbs.end_erasure(name)
  call('HDEL', P .. 'erasures', name)
  if name:sub(1, 1) == 'i' and call('SREM', P .. 'unavailable', name:sub(3)) == 1 then
    log_item(name:sub(3))
  end
end

-- An id's revision, count and newest counterparts.
function verbs.histories(limit)
  local replies = {}
  for name in rows(3, 1) do
    local order = P .. 'o:' .. name
    local newest = tonumber(limit) > 0 and call('ZRANGE', order, 0, limit - 1, 'REV') or {}
    local revision = tonumber(call('GET', P .. 'r:' .. name) or 0)
    replies[#replies + 1] = {revision, call('ZCARD', order), newest}
  end
  return replies
end

function verbs.ratings(item)
  return {call('HGET', P .. 'sums', item), call('HLEN', P .. 't:' .. item)}
end

function verbs.counts()
  return {
    tonumber(call('GET', P .. 'count') or 0),
    call('ZCARD', P .. 'ids:u'),
    call('ZCARD', P .. 'ids:i'),
    call('ZCARD', P .. 'journal') + call('HLEN', P .. 'erasures'),
  }
end
