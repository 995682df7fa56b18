-- A table is a hash, but each entry of the table with no name is a string, so that one MGET can
-- read the live version along with profiles.

local function get_entry(hash, name)
  if hash == '' then return call('GET', P .. name) or '' end
  return field(hash, name)
end

local function put_entry(hash, name, value)
  if hash ~= '' then
    put_field(hash, name, value)
  elseif value == '' then
    call('UNLINK', P .. name)
  else
    call('SET', P .. name, value)
  end
end

-- The rows that expect a value come first. If one of them fails, the others are skipped.
function verbs.write()
  local holds = true
  tick()
  return each_row(2, 4, function(action, hash, name, value)
    if action == 'expect' then
      holds = holds and get_entry(hash, name) == value
    elseif holds and action == 'put' then
      put_entry(hash, name, value)
    elseif holds and action == 'revise' then
      list_id('d', name, field('descriptions', 'i:' .. name) ~= '')
      revise('i:' .. name, '', value)
    elseif holds and action == 'announce' then
      announce(name, value)
    end
    return holds and 1 or 0
  end)
end

-- The log's entries after a position, or false if some of them were dropped, or if the log never
-- stood at that position: then the store was restored, or failed over to a replica that was behind.
function verbs.changes(position)
  if tonumber(position) < tonumber(call('GET', P .. 'log:start') or 0) then return {false} end
  local trail = call('GET', P .. 'log:trail') or ''
  if position ~= '0' and not trail:find(struct.pack('>d', position), 1, true) then
    return {false}
  end
  return {call('ZRANGE', P .. 'log', '(' .. position, '+inf', 'BYSCORE')}
end
