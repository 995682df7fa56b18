-- Sends the requests of a file in turn, each a line of method, path and body with tabs between.
-- The file is the argument. PAUSE_MS is the mean pause between two requests of a connection.

local requests, sent = {}, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    local method, path, body = line:match('^(.-)\t(.-)\t(.*)$')
    requests[#requests + 1] = wrk.format(method, path, nil, body ~= '' and body or nil)
  end
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

if os.getenv('PAUSE_MS') ~= '0' then
  local pause = tonumber(os.getenv('PAUSE_MS'))
  function delay() return math.random(0, 2 * pause) end
end

function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout)
end
