-- Makes the storage calls that a test lists, one a line, and logs what each answers.
-- puppet.c does the same.
local store = sco.store

local calls = {begin = store.begin, commit = store.commit, rollback = store.rollback, exec = store.exec}

function calls.put(text)
  local key, tag, size = text:match('(%S+) (%S+) (%d+)')
  return store.put(key, tag .. (' '):rep(1024):rep(size // 1024))
end

function calls.get(key)
  local value, err, message = store.get(key)
  return value and value:match('%S*') .. ' ' .. #value // 1024, err or 'not_found', message
end

function calls.del(key)
  local found, err, message = store.delete(key)
  return found or nil, err or 'not_found', message
end

-- Gives the count and the sum of a column of integers.
function calls.rows(sql)
  local rows, err, message = store.sql(sql)
  local sum = 0
  for _, row in ipairs(rows or {}) do sum = sum + select(2, next(row)) end
  return rows and #rows .. ' ' .. sum, err, message
end

function calls.raise() error('as asked') end
function calls.spin() while true do end end

local function obey(nextLine)
  for line in nextLine do
    local verb, text = line:match('(%S+) ?(.*)')
    if verb == 'scan' then -- The calls that follow are made with a cursor open.
      local ok, err, message = store.sql(text, nil, function() print('told ok') obey(nextLine) return false end)
      if not ok then print('told ' .. err .. ' ' .. message) end
    else
      local result, err, message = calls[verb](text)
      print('told ' .. (result and 'ok ' .. (result == true and '' or result) or err .. ' ' .. (message or '')))
    end
  end
end

sco.register_command{name = 'p.obey', args = {{name = 'lines', type = 'string'}}, fn = function(lines) obey(lines:gmatch('[^\n]+')) end}
sco.register_command{name = 'p.speed', fn = function() return tostring(sco.settings.get('speed')) end}
