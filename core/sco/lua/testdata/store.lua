local store = sco.store
local function list(t) return table.concat(t, ',') end

is('true', store.available())
is('nil', store.get('k'))
is('true', store.begin())
is('nil bad_arg a transaction is already open', store.begin())
for _, key in ipairs{'b', 'a.2', 'a.1', 'a.3'} do is('true', store.put(key, key .. '\0' .. ('v'):rep(300))) end
is('true', store.commit())
assert(store.get('b') == 'b\0' .. ('v'):rep(300))
is('true true', store.put('empty', ''), store.get('empty') == '')
is('true false', store.delete('empty'), store.delete('empty'))
is('true true true nil', store.begin(), store.put('k', 'v'), store.rollback(), store.get('k'))
is('a.1,a.2,a.3,b a.2,a.3 a.1,a.2', list(store.keys()), list(store.keys('a.', 'a.1')), list(store.keys(nil, nil, 2)))
is('false bad argument ', pcall(store.put, 'k', 1))
for _, call in ipairs{
  {store.get, ''}, {store.get, 'a\0'}, {store.put, ('k'):rep(256), ''}, {store.put, 'k', ('v'):rep(1024):rep(1025)},
  {store.keys, '', ''}, {store.keys, '', 'a', 0}, {store.tables, 1001}, {store.commit},
  {store.exec, 'SELECT 1\0'}, {store.exec, 'VACUUM'}, {store.exec, 'SELECT ?'}, {store.exec, 'SELECT 1', 1},
  {store.exec, 'SELECT ?', {{}}}, {store.sql, 'SELECT 1', {n = 33}}, {store.sql, 'SELECT 1', {n = 'x'}},
} do
  is('nil bad_arg ', call[1](table.unpack(call, 2)))
end

is('0', store.exec('CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL)'))
is('0', store.exec('CREATE VIEW v AS SELECT 1'))
is('2', store.exec('INSERT INTO t VALUES (1, ?), (2, ?)', {'one', 'two'}))
is('nil failed ', store.exec('INSERT INTO t VALUES (1, ?)', {'again'}))
is('nil failed ', store.sql('SELECT abs(-9223372036854775807 - 1)'))
local names, kinds = store.tables()
is('t,v 1,2 t', list(names), list(kinds), list(store.tables(1)))
local columns, types, flags = store.columns('t')
is('id,name INTEGER,TEXT 2,1 0', list(columns), list(types), list(flags), #store.columns('none'))

local row = store.sql("SELECT ? AS i, ? AS f, ? AS s, ? AS b, x'6100' AS blob, ? AS none", table.pack(1, 2.0, 'z\0', true, nil))[1]
is('1 2.0 z\0 1 a\0 nil', row.i, row.f, row.s, row.b, row.blob, row.none)
local count = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT ?'
is('1000 0', #store.sql(count, {1000}), #store.sql(count, {0}))
is('nil too_many ', store.sql(count, {1001}))
local last
is('true', store.sql(count, {-1}, function(r)
  last = r.i
  if r.i == 1500 then return false end
end))
is('1500', last)
-- More than 64 would find a cursor that was left open.
for _ = 1, 70 do is('false stop', pcall(store.sql, count, {5}, function() error('stop', 0) end)) end
