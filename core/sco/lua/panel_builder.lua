-- sco.panel_builder. It only puts tables together, so it needs nothing of the host.
local error, next, setmetatable, tostring, type = error, next, setmetatable, tostring, type
local find, huge, utf8_len = string.find, math.huge, utf8.len

local max_nodes, max_label = 256, 255

-- The type of each option of a kind of node, beside label and disabled.
local option_types = {
  column = {}, row = {},
  button = {on_click = "function"},
  toggle = {value = "boolean", on_change = "function"},
  slider = {value = "number", minimum = "number", maximum = "number", on_change = "function"},
}
local common_types = {label = "string", disabled = "boolean"}

local function is_group(kind) return kind == "column" or kind == "row" end

local function is_finite(n) return n and -huge < n and n < huge end

local function copy(t)
  local fresh = {}
  for key, value in next, t do fresh[key] = value end
  return fresh
end

-- Says what is wrong with a node's options, if anything is.
local function fault_in(kind, options)
  if type(options) ~= "table" then return "the options must be a table" end
  for name, value in next, options do
    local want = option_types[kind][name] or common_types[name]
    if not want then return "a " .. kind .. " has no option " .. tostring(name) end
    if type(value) ~= want then return name .. " must be a " .. want end
  end
  local o = copy(options)
  local label = o.label or ""
  if label == "" and not is_group(kind) then return "a " .. kind .. " needs a label" end
  if #label > max_label or find(label, "\0", 1, true) or not utf8_len(label) then
    return "a label is up to " .. max_label .. " bytes of UTF-8, with no NUL"
  end
  if kind == "slider" and not (is_finite(o.minimum) and is_finite(o.maximum) and o.value and o.minimum <= o.value and o.value <= o.maximum) then
    return "a slider needs a finite minimum and maximum, and a value between them"
  end
end

local function new()
  local b, nodes, callbacks, parent = {}, {}, {}, 0

  -- Blames the script's line that called the method.
  local function check(fault)
    if fault then error("panel_builder: " .. fault, 3) end
  end

  local function add(kind, options)
    local node = copy(options)
    node.id, node.parent, node.kind = #nodes + 1, parent, kind
    callbacks[node.id], node.on_click, node.on_change = node.on_click or node.on_change, nil, nil
    if kind == "toggle" then node.value = node.value or false end
    nodes[node.id] = node
    return node.id
  end

  -- An error in fill takes the group and its children back on its way up.
  local function add_group(kind, fill, options)
    local outer, id, filled = parent, add(kind, options), false
    local _ <close> = setmetatable({}, {__close = function()
      parent = outer
      while not filled and #nodes >= id do nodes[#nodes] = nil end
    end})
    parent = id
    fill(b)
    filled = true
    return id
  end

  for kind in next, option_types do
    b[kind] = function(self, first, second)
      check(self ~= b and "call it with a colon, as b:" .. kind .. "(...)")
      check(#nodes == max_nodes and "a panel has at most " .. max_nodes .. " nodes")
      if not is_group(kind) then
        check(fault_in(kind, first))
        return add(kind, first)
      end
      if second == nil then second = {} end
      check(type(first) ~= "function" and "a " .. kind .. " needs a function that adds its children")
      check(fault_in(kind, second))
      return add_group(kind, first, second)
    end
  end

  function b:build()
    check(self ~= b and "call it with a colon, as b:build()")
    check(parent ~= 0 and "build cannot be called inside a row or column")
    check(#nodes == 0 and "the panel has no nodes")
    local built, enabled = {}, {[0] = true}
    for id = 1, #nodes do
      built[id], enabled[id] = copy(nodes[id]), enabled[nodes[id].parent] and not nodes[id].disabled
    end
    return built, function(panel, event)
      local id = type(event) == "table" and event.node_id
      if not (enabled[id] and callbacks[id]) or event.kind ~= nodes[id].kind then return false end
      callbacks[id](panel, event)
      return true
    end
  end

  return b
end

return {new = new}
