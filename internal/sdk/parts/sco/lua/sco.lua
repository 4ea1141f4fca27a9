---@meta
-- The global `sco` of a Lua plugin, described for the Lua language server. No host reads this file.

---Why a call failed.
---@alias sco.Error "unavailable"|"not_found"|"bad_arg"|"crashed"|"wrong_thread"|"too_many"|"failed"

---@alias sco.Value integer|number|string|boolean

---The host.
---@class sco
sco = {}

---The major version of the host's `sco_api`.
---@type integer
sco.api_major = 1

---Its minor version.
---@type integer
sco.api_minor = 1

---Returns the product's name and version.
---@return string
function sco.host_version() end

---Says whether a capability is on.
---@param capability string
---@return boolean
function sco.has(capability) end

---Shows a message on the status line, and logs it.
---@param message string
function sco.status(message) end

---Writes a line to the log. `print` does the same at the level "info".
---@param level "info"|"warn"|"error"
---@param message string
function sco.log(level, message) end

---@alias sco.Event "tick"|"game.ready"|"game.exit"|"settings.changed"|string

---Gets the time in milliseconds for "tick", and nil for any other event.
---@alias sco.Listener fun(event: string, data: integer?)

---Calls fn whenever an event is raised.
---@param event sco.Event
---@param fn sco.Listener
---@return boolean ok
---@return sco.Error? err
function sco.subscribe(event, fn) end

---Removes a listener at once.
---@param event sco.Event
---@param fn sco.Listener
---@return boolean ok
---@return sco.Error? err
function sco.unsubscribe(event, fn) end

---Calls fn in the next tick.
---@param fn fun()
---@return boolean ok
---@return sco.Error? err
function sco.run_on_game_thread(fn) end

---@class sco.Parameter
---@field name string
---@field type "int"|"float"|"string"|"bool"
---@field help? string

---@class sco.Command
---@field name string The plugin's id, a dot, and more parts of a-z, 0-9 and _.
---@field title? string
---@field help? string
---@field capability? string The command runs only while this is on.
---@field args? sco.Parameter[]

---@class sco.NewCommand: sco.Command
---@field fn fun(...: any): string? Gets the arguments in order, and returns the reply.

---Adds a command until the plugin unloads.
---@param spec sco.NewCommand
---@return boolean ok
---@return sco.Error? err
function sco.register_command(spec) end

---Runs any plugin's command. Each argument must have the declared type, though an integer does for a float.
---@param name string
---@param ... sco.Value
---@return boolean ok
---@return string reply_or_err
---@return string? failure_reply
function sco.invoke(name, ...) end

---Returns every command, oldest first.
---@return sco.Command[]
function sco.list_commands() end

---Binds a key. A host without a user interface answers `false, "unavailable"`.
---@param ... any
---@return boolean ok
---@return sco.Error? err
function sco.bind_hotkey(...) end

---Frees a key. A host without a user interface answers `false, "unavailable"`.
---@param ... any
---@return boolean ok
---@return sco.Error? err
function sco.unbind_hotkey(...) end

---The settings that plugin.ini declares.
sco.settings = {}

---Returns a setting's value. That of an enum is the name of the choice.
---@param name string
---@return any value
---@return sco.Error? err
---@return string? message
function sco.settings.get(name) end

---The plugin's own keys and SQL tables. A failure returns nil, the error and a message.
sco.store = {}

---Says whether the host has storage.
---@return boolean
function sco.store.available() end

---Returns a key's value, or nil alone if it has none.
---@param key string
---@return string? value
---@return sco.Error? err
---@return string? message
function sco.store.get(key) end

---Stores up to 1 MiB under a key of 1 to 255 bytes.
---@param key string
---@param value string
---@return true? ok
---@return sco.Error? err
---@return string? message
function sco.store.put(key, value) end

---Removes a key.
---@param key string
---@return boolean? was_there
---@return sco.Error? err
---@return string? message
function sco.store.delete(key) end

---Lists keys in byte order.
---@param prefix? string
---@param after? string The last key of the previous page.
---@param limit? integer From 1 to 1000, which is the default.
---@return string[]? keys
---@return sco.Error? err
---@return string? message
function sco.store.keys(prefix, after, limit) end

---Starts a transaction, which may span ticks.
---@return true? ok
---@return sco.Error? err
---@return string? message
function sco.store.begin() end

---Ends the transaction and keeps its writes.
---@return true? ok
---@return sco.Error? err
---@return string? message
function sco.store.commit() end

---Ends the transaction and undoes its writes.
---@return true? ok
---@return sco.Error? err
---@return string? message
function sco.store.rollback() end

---Up to 32 values for a statement's placeholders. If some are nil, give their number as `n`.
---@alias sco.Params sco.Value[]|{n: integer}

---A row by column name, without the columns that are NULL.
---@alias sco.Row table<string, any>

---Runs one statement.
---@param sql string
---@param params? sco.Params
---@return integer? rows_changed
---@return sco.Error? err
---@return string? message
function sco.store.exec(sql, params) end

---Returns up to 1000 rows of a query. With fn, it passes each of any number of rows to that
---until it returns false, and then returns true.
---@param sql string
---@param params? sco.Params
---@param fn? fun(row: sco.Row): boolean?
---@return sco.Row[]|true|nil rows
---@return sco.Error? err
---@return string? message
function sco.store.sql(sql, params, fn) end

---Lists the plugin's tables, of kind 1, and views, of kind 2.
---@param limit? integer
---@return string[]? names
---@return integer[]|sco.Error kinds
---@return string? message
function sco.store.tables(limit) end

---Lists a table's columns. Flag 1 is NOT NULL, and flag 2 the primary key.
---@param name string
---@param limit? integer
---@return string[]? names
---@return string[]|sco.Error types
---@return integer[]|string flags
function sco.store.columns(name, limit) end

---@class sco.Node
---@field id integer
---@field parent integer 0 at the top.
---@field kind "column"|"row"|"button"|"toggle"|"slider"
---@field label? string
---@field disabled? boolean
---@field value? boolean|number
---@field minimum? number
---@field maximum? number

---@alias sco.Interaction fun(panel: any, event: {node_id: integer, kind: string}): boolean?

---Panels. On a host without a user interface, each call that would change one answers `false, "unavailable"`.
sco.widgets = {}

---Says whether the host can show panels.
---@return boolean
function sco.widgets.available() end

---Shows a panel, or replaces the one with that id.
---@param id any
---@param title string
---@param nodes sco.Node[]
---@param fn? sco.Interaction
---@return boolean ok
---@return sco.Error? err
function sco.widgets.set_panel(id, title, nodes, fn) end

---Takes a panel away.
---@param id any
---@return boolean ok
---@return sco.Error? err
function sco.widgets.remove_panel(id) end

---Changes some of a panel's nodes.
---@param id any
---@param nodes sco.Node[]
---@return boolean ok
---@return sco.Error? err
function sco.widgets.update_nodes(id, nodes) end

---Takes nodes out of a panel.
---@param id any
---@param ids integer[]
---@return boolean ok
---@return sco.Error? err
function sco.widgets.remove_nodes(id, ids) end

---Returns the limits and features of the host's panels.
---@return table? capabilities
---@return sco.Error? err
function sco.widgets.capabilities() end

---@class sco.GroupOptions
---@field label? string
---@field disabled? boolean

---@class sco.ControlOptions
---@field label string 1 to 255 bytes of UTF-8.
---@field disabled? boolean

---@class sco.ButtonOptions: sco.ControlOptions
---@field on_click? sco.Interaction

---@class sco.ToggleOptions: sco.ControlOptions
---@field value? boolean
---@field on_change? sco.Interaction

---@class sco.SliderOptions: sco.ControlOptions
---@field value number
---@field minimum number
---@field maximum number
---@field on_change? sco.Interaction

---Puts up to 256 nodes together for `sco.widgets.set_panel`. Misuse raises an error.
---@class sco.Builder
local Builder = {}

---Adds a column, and calls fill to add its children.
---@param fill fun(b: sco.Builder)
---@param options? sco.GroupOptions
---@return integer id
function Builder:column(fill, options) end

---Adds a row, and calls fill to add its children.
---@param fill fun(b: sco.Builder)
---@param options? sco.GroupOptions
---@return integer id
function Builder:row(fill, options) end

---Adds a button.
---@param options sco.ButtonOptions
---@return integer id
function Builder:button(options) end

---Adds a switch.
---@param options sco.ToggleOptions
---@return integer id
function Builder:toggle(options) end

---Adds a slider.
---@param options sco.SliderOptions
---@return integer id
function Builder:slider(options) end

---Returns the last two arguments of `sco.widgets.set_panel`.
---@return sco.Node[] nodes
---@return sco.Interaction fn
function Builder:build() end

---Builds panels. It works without a user interface too.
sco.panel_builder = {}

---Returns a builder with no nodes.
---@return sco.Builder
function sco.panel_builder.new() end
