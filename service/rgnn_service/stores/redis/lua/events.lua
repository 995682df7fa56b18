-- An event lives in its user's shard, and its item's shard links to it. An activity that begins or
-- ends enters a journal, and leaves it once the item's side has followed.
--
-- `kind` is the first letter of an event's type.

local KINDS, FENCED_FOR = {'v', 'c', 'p'}, 3600 * 1000000

-- What the item's side has yet to learn: the change's serial, and whether the activity exists.
local function unfollowed(user, item, kind)
  local serial = call('ZSCORE', P .. 'journal:e', kind .. user .. '\0' .. item)
  if not serial then return false end
  return {user, item, kind, tonumber(serial), call('HEXISTS', P .. 'e:u:' .. user, kind .. item)}
end

local function put_activity(user, item, kind, occurrences, placed, added)
  local order, begins_or_ends = P .. 'e:' .. kind .. ':u:' .. user, nil
  put_field('e:u:' .. user, kind .. item, occurrences)
  if occurrences == '' then
    begins_or_ends = call('ZREM', order, item) == 1
  else
    begins_or_ends = call('ZADD', order, placed, item) == 1
  end
  call('HINCRBY', P .. 'events', kind, added)
  call('HSET', P .. 'events', 'changed', tick())
  if begins_or_ends then
    call('ZADD', P .. 'journal:e', clock, kind .. user .. '\0' .. item)
    list_id('eu', user, call('EXISTS', P .. 'e:u:' .. user) == 1)
  end
end

-- The item that must go if this one were added, which may be itself.
local function pushed_out(user, item, kind, placed, most)
  local order = P .. 'e:' .. kind .. ':u:' .. user
  if call('ZCARD', order) < tonumber(most) then return false end
  call('ZADD', order, placed, item)
  local oldest = call('ZRANGE', order, 0, 0)[1]
  call('ZREM', order, item)
  return oldest
end

-- Gives each activity its next occurrences, unless they have changed since the caller read them:
-- that replies 0. A new view or cart that is older than the `most` that are kept replies 2.
-- The reply also has what is unfollowed of the activity, and of one that it pushed out.
function verbs.swap_events(most)
  tick()
  return each_row(3, 7, function(user, item, kind, expected, occurrences, placed, added)
    local reply = {field('e:u:' .. user, kind .. item) == expected and 1 or 0}
    if reply[1] == 1 and occurrences ~= expected then
      local oldest = expected == '' and kind ~= 'p' and pushed_out(user, item, kind, placed, most)
      if oldest == item then return {2} end
      put_activity(user, item, kind, occurrences, placed, added)
      if oldest then
        put_activity(user, oldest, kind, '', 0, -1)
        reply[2] = unfollowed(user, oldest, kind)
      end
    end
    reply[#reply + 1] = unfollowed(user, item, kind) or nil
    return reply
  end)
end

-- The item's side. A link's serial keeps a late step from removing it, and once it is removed a
-- fence keeps a late step from restoring it. Views come and go without end, so fences do not last.
function verbs.link_events()
  local fences = P .. 'fences:e'
  call('ZREMRANGEBYSCORE', fences, '-inf', tick() - FENCED_FOR)
  return each_row(2, 7, function(user, item, kind, serial, exists, fence, fingerprint)
    local name, changed = ':i:' .. item, false
    local links = P .. 'e:' .. kind .. name
    if exists == '0' then
      call('ZADD', fences, 'GT', serial, fence)
      changed = tonumber(serial) > tonumber(call('ZSCORE', links, user) or math.huge)
        and call('ZREM', links, user) == 1
    elseif tonumber(serial) > tonumber(call('ZSCORE', fences, fence) or 0) then
      changed = call('ZADD', links, 'GT', serial, user) == 1
    end
    if changed then
      local any = call('EXISTS', P .. 'e:v' .. name, P .. 'e:c' .. name, P .. 'e:p' .. name) > 0
      if list_id('ei', item, any) or kind == 'p' then announce(item, fingerprint) end
    end
  end)
end

function verbs.event_journal(age)
  local replies = {}
  for k, entry in ipairs(older_than(P .. 'journal:e', age)) do
    local kind, user, item = entry:match('^(.)(%Z+)%z(%Z+)$')
    replies[k] = unfollowed(user, item, kind)
  end
  return replies
end

-- The names and values of the user's newest activities of each kind.
function verbs.recent_events(user, limit)
  local reply = {}
  for _, kind in ipairs(KINDS) do
    local order = P .. 'e:' .. kind .. ':u:' .. user
    for _, item in ipairs(call('ZRANGE', order, 0, limit - 1, 'REV')) do
      reply[#reply + 1] = kind .. item
      reply[#reply + 1] = field('e:u:' .. user, kind .. item)
    end
  end
  return reply
end

-- Unlike a bare HGETALL, this gives a flat list under either protocol.
function verbs.all_events()
  return each_row(2, 1, function(user) return call('HGETALL', P .. 'e:u:' .. user) end)
end

function verbs.buyers()
  return each_row(2, 1, function(item) return call('ZCARD', P .. 'e:p:i:' .. item) end)
end

function verbs.count_events()
  local views, carts, purchases = unpack(call('HMGET', P .. 'events', unpack(KINDS)))
  local events = (views or 0) + (carts or 0) + (purchases or 0)
  local users, items = call('ZCARD', P .. 'ids:eu'), call('ZCARD', P .. 'ids:ei')
  return {events, tonumber(purchases or 0), users, items}
end
