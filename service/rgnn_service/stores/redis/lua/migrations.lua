-- Steps from store format 1 to format 2. Each can be repeated.

-- Old replicas go on reading these two keys until they are replaced, so the keys stay for a week.
-- One that is set to expire has been copied already.
function verbs.copy_to_entries(unavailable)
  if call('EXPIRE', P .. 'unavailable', 7 * 86400, 'NX') == 1 then
    for _, item in ipairs(call('SMEMBERS', P .. 'unavailable')) do
      put_field('items', 'i:' .. item, unavailable)
    end
  end
  if call('EXPIRE', P .. 'published', 7 * 86400, 'NX') == 1 then
    for place, version in ipairs(call('ZRANGE', P .. 'published', 0, -1)) do
      put_field('switches', version, place)
    end
  end
end

-- Only a review removed as spam has a marker dated just before itself. It may now be shown again,
-- and its earlier versions still may not.
function verbs.lift_spam_markers()
  return each_row(2, 1, function(name)
    local packed = field('markers', name)
    local date, edited = struct.unpack('>dd', packed)
    if date == edited - 1 then
      put_field('markers', name, struct.pack('>dd', NEVER, edited - 1) .. packed:sub(17))
    end
  end)
end

-- No profile of format 1 is served, so repair is to rebuild them before anybody asks. Until then
-- each stands in for itself while its neighbours are rebuilt.
function verbs.outdate_profiles()
  return each_row(2, 1, function(name)
    local revision = call('GET', P .. 'r:' .. name)
    for version, tracked in pairs(versions()) do
      if tracked and revision then
        call('ZADD', P .. 'outdated:' .. version .. ':' .. name:sub(1, 1), revision, name:sub(3))
      end
    end
  end)
end

-- A slow process must not take the number back from one that has migrated further.
function verbs.raise_format(old, new)
  if call('GET', P .. 'format') == old then call('SET', P .. 'format', new) end
end
