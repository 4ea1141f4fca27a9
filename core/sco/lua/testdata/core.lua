is('testhost 1.0', sco.host_version())
is('true false false', sco.has('fly'), sco.has('swim'), sco.has('fly\0'))
is('false unavailable', sco.bind_hotkey('f5', 's.add'))
for _, call in ipairs{
  {sco.has}, {sco.log, 'debug', 'x'}, {sco.status, {}}, {sco.subscribe, 'tick', 1},
  {sco.run_on_game_thread}, {sco.register_command, 'x'}, {sco.invoke}, {sco.settings.get},
} do
  is('false bad argument ', pcall(table.unpack(call)))
end

-- Events and tasks
is('true', sco.subscribe('e', print))
is('false bad_arg', sco.subscribe('e', print))
for _, name in ipairs{'', ('e'):rep(64), 'a\0b'} do is('false bad_arg', sco.subscribe(name, print)) end
for _ = 2, 64 do is('true', sco.subscribe('e', function() end)) end
is('false too_many', sco.subscribe('e', error))
for i = 2, 16 do is('true', sco.subscribe('e' .. i, print)) end
is('false too_many', sco.subscribe('e17', print))
is('true', sco.unsubscribe('e2', print))
is('false not_found', sco.unsubscribe('e2', print))
is('true', sco.subscribe('e17', print))
for _ = 1, 16 do is('true', sco.run_on_game_thread(print)) end
is('false too_many', sco.run_on_game_thread(print))

-- Commands
is('true', sco.register_command{
  name = 's.add', title = 'Add', fn = function(a, b) return tostring(a + b) end,
  args = {{name = 'a', type = 'int', help = 'first'}, {name = 'b', type = 'float'}},
})
is('true', sco.register_command(setmetatable({name = 's.swim'}, {__index = {capability = 'swim', fn = print}})))
local many = {}
for i = 1, 17 do many[i] = {name = 'a', type = 'int'} end
for _, spec in ipairs{
  {name = 's.add'}, {name = 'other.x'}, {name = 1}, {name = 's.x\0'}, {fn = 'x'}, {title = 1}, {title = ('t'):rep(64)},
  {capability = ''}, {args = 1}, {args = {1}}, {args = {{name = 'a'}}}, {args = {{type = 'int'}}},
  {args = {{name = 'a', type = 'number'}}}, {args = many},
} do
  is('false bad_arg', sco.register_command(setmetatable(spec, {__index = {name = 's.x', fn = print}})))
end
local add, swim = table.unpack(sco.list_commands())
is('s.add Add nil nil 2 a int first nil', add.name, add.title, add.help, add.capability, #add.args,
  add.args[1].name, add.args[1].type, add.args[1].help, add.args[2].help)
is('swim 0', swim.capability, #swim.args)

is('true 3.0', sco.invoke('s.add', 1, 2))
is('false not_found', sco.invoke('s.none'))
for _, args in ipairs{{1}, {1, 2, 3}, {2.0, 2}, {'1', 2}, {1, true}} do
  is('false bad_arg', sco.invoke('s.add', table.unpack(args)))
end
is('false unavailable ', sco.invoke('s.swim'))
command('s.twice', function(text) return text .. text end, {{name = 'text', type = 'string'}})
is('255', #select(2, sco.invoke('s.twice', ('x'):rep(200))))
is('false bad_arg', sco.invoke('s.twice', 'a\0b'))

local depth = 1
command('s.down', function()
  depth = depth + 1
  return (select(2, sco.invoke('s.down')))
end)
is('true too_many', sco.invoke('s.down'))
is('8', depth)
for i = 5, 64 do command('s.c' .. i, print) end
is('false too_many', sco.register_command{name = 's.x', fn = print})

-- Settings
local get = sco.settings.get
is('false 3 2.0 x y', get('b'), get('i'), get('f'), get('s'), get('e'))
is('nil not_found ', get('absent'))
is('nil bad_arg ', get('i\0'))
