is('false', sco.widgets.available())
for _, name in ipairs{'set_panel', 'remove_panel', 'update_nodes', 'remove_nodes'} do is('false unavailable', sco.widgets[name]()) end
is('nil unavailable', sco.widgets.capabilities())

-- Nodes
local b, heard = sco.panel_builder.new(), nil
local function hear(panel, event) heard = panel .. event.node_id end
is('1', b:column(function(inner)
  is('true 2', inner == b, b:button{label = 'Go', on_click = hear})
  is('3', b:row(function() b:toggle{label = 'Lights', on_change = hear} end, {disabled = true}))
end))
is('false 7', pcall(b.row, b, function()
  b:button{label = 'Lost', on_click = hear}
  error(7)
end))
is('5', b:slider{label = 'Größe', value = 1, minimum = 1, maximum = 2.5, on_change = hear})
is('6', b:button{label = 'Idle'})
local nodes, fn = b:build()
is('6 column 0 nil', #nodes, nodes[1].kind, nodes[1].parent, nodes[1].label)
is('2 1 Go nil', nodes[2].id, nodes[2].parent, nodes[2].label, nodes[2].on_click)
is('true 3 false', nodes[3].disabled, nodes[4].parent, nodes[4].value)
is('0 1 1 2.5', nodes[5].parent, nodes[5].value, nodes[5].minimum, nodes[5].maximum)

-- Interactions, which do not go by the script's copy of the nodes
nodes[2].kind = 'toggle'
is('button', b:build()[2].kind)
is('true p2', fn('p', {node_id = 2, kind = 'button'}), heard)
is('true p5', fn('p', {node_id = 5, kind = 'slider'}), heard)
for id, kind in pairs{[0] = 'row', [2] = 'toggle', [4] = 'toggle', [6] = 'button', [9] = 'button'} do
  is('false p5', fn('p', {node_id = id, kind = kind}), heard)
end

-- Misuse
local function raises(misuse)
  local _, message = pcall(misuse)
  assert(message:find('^main.lua:%d+: panel_builder: '), message)
end
for _, options in ipairs{
  {}, {label = ''}, {label = 1}, {label = 'a\0'}, {label = '\xff'}, {label = ('x'):rep(256)},
  {label = 'x', value = true}, {label = 'x', on_click = 1}, {label = 'x', disabled = 1}, {'x', label = 'x'},
} do
  raises(function() b:button(options) end)
end
for _, o in ipairs{{3, 1, 2}, {0 / 0, 1, 2}, {1, 1, math.huge}, {nil, 1, 2}, {1, nil, 2}} do
  raises(function() b:slider{label = 'x', value = o[1], minimum = o[2], maximum = o[3]} end)
end
raises(function() b:button() end)
raises(function() b.button{label = 'x'} end)
raises(function() b:row{} end)
raises(function() b:row(function() b:build() end) end)
raises(function() sco.panel_builder.new():build() end)
for _ = 7, 256 do b:button{label = 'x'} end
raises(function() b:button{label = 'x'} end)
