-- Workloads that fit one step budget each. "ordinary" is a mix, as a plugin's
-- tick might be; the others each press on one thing that the sandbox meters.
local work = {}

local Ship = {}
Ship.__index = Ship

function Ship.new(i)
  return setmetatable({name = "ship" .. i, x = i % 97, y = i % 89, speed = 1 + i % 7, cargo = {}}, Ship)
end

function Ship:fly(dt)
  self.x = (self.x + self.speed * dt) % 100
  self.y = (self.y + self.speed * dt / 2) % 100
end

function Ship:range() return math.sqrt(self.x * self.x + self.y * self.y) end

function work.ordinary()
  local fleet, report, totals = {}, {}, {}
  for i = 1, 400 do
    local ship = Ship.new(i)
    for item, count in ("ore=12 fuel=3 food=40"):gmatch("(%a+)=(%d+)") do
      ship.cargo[item] = tonumber(count) + i
    end
    table.insert(fleet, ship)
  end
  for _ = 1, 10 do
    for _, ship in ipairs(fleet) do ship:fly(0.1) end
  end
  table.sort(fleet, function(a, b) return a:range() < b:range() end)
  for _, ship in ipairs(fleet) do
    for item, count in pairs(ship.cargo) do totals[item] = (totals[item] or 0) + count end
    if ship.name:find("7", 1, true) then
      report[#report + 1] = ("%s at %.1f"):format(ship.name:gsub("^%l", string.upper), ship:range())
    end
  end
  return #table.concat(report, "\n") + totals.ore
end

function work.arithmetic()
  local x = 1
  for i = 1, 100000 do x = (x * 31 + i) % 65521 end
  return x
end

function work.allocation()
  local last
  for i = 1, 20000 do last = {id = i, name = "n" .. i, {i}} end
  return last.id
end

function work.patterns()
  local found = 0
  for i = 1, 3000 do
    local key, value = ("  setting_" .. i .. " = some value  "):match("^%s*([%w_]+)%s*=%s*(.-)%s*$")
    found = found + #key + select(2, value:gsub("%s+", "_"))
  end
  return found
end

function work.tables()
  local stack, sum = {}, 0
  for i = 1, 20000 do table.insert(stack, i) end
  for _ = 1, 20000 do sum = sum + table.remove(stack) end
  return sum
end

if sco then
  for name, run in pairs(work) do
    assert(sco.register_command{name = "work." .. name, fn = function() return tostring(run()) end})
  end
else
  debug.sethook(function() end, "", 1000)
  for name in io.lines() do
    print(work[name]())
    io.flush()
  end
end
