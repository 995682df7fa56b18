local reply = verbs[ARGV[1]](ARGV[2], ARGV[3], ARGV[4], ARGV[5])
if clock then call('SET', P .. 'clock', clock) end
return reply
