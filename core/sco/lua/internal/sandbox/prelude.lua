-- Runs once in each new state: takes away what scripts may not have, and
-- returns the helpers that Go needs written in Lua, where the hook meters them.
local getmetatable, setmetatable, tostring, type = getmetatable, setmetatable, tostring, type
local traceback = debug.traceback

local allowed = {}
for name in ([[
  _G _VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget rawlen
  rawset select setmetatable tonumber tostring type xpcall math string table utf8
]]):gmatch("%S+") do
  allowed[name] = true
end
for name in pairs(_G) do
  if not allowed[name] then _G[name] = nil end
end
string.dump = nil

-- The message for an error value that is not a string.
local function describe(value)
  local metatable = getmetatable(value)
  if type(value) == "number" or type(metatable) == "table" and metatable.__tostring then
    return tostring(value)
  end
  return "(error object is a " .. type(value) .. " value)"
end

local function index(t, key) return t[key] end

-- Stands for t in a library loop, which then runs instructions at each access.
local function view(t)
  return setmetatable({}, {
    __index = function(_, key) return t[key] end,
    __newindex = function(_, key, value) t[key] = value end,
    __len = function() return #t end,
  })
end

-- The message handler leaves the error as it is, and keeps its traceback for last_trace.
local trace
local function on_error(value)
  trace = traceback(nil, 2)
  return value
end

local function last_trace()
  local last = trace
  trace = nil
  return last
end

return tostring, describe, index, view, table.move, on_error, last_trace
