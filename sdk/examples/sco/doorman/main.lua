-- Greets people as its settings say, and remembers them from one run to the next.

-- Without a data folder there is no storage, and every visit is the first.
local function count_visit(who)
  if not sco.store.available() then return 1 end
  local key = "visits." .. who
  local visits = (tonumber(sco.store.get(key)) or 0) + 1
  local saved, _, why = sco.store.put(key, tostring(visits))
  if not saved then sco.log("warn", "visit not saved: " .. why) end
  return visits
end

assert(sco.register_command{
  name = "doorman.greet",
  title = "Greet someone",
  args = {{name = "who", type = "string"}},
  fn = function(who)
    local text = ("%s, %s (visit %d)"):format(sco.settings.get("greeting"), who, count_visit(who))
    return sco.settings.get("style") == "loud" and text:upper() or text
  end,
})
