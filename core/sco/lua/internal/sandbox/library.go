// Package sandbox runs untrusted Lua 5.4 on the system's library. A script
// reaches nothing that it was not given, and stays within budgets of steps,
// time and memory.
//
// Lua raises errors with longjmp, which must never cross a Go frame. Three rules
// see to that. Go runs Lua code only through lua_pcall. Memory that Go asks for
// is never refused, and is accounted for afterwards. A [Func] raises by
// returning first: its thunk then jumps to lua_error.
package sandbox

import (
	"fmt"
	"runtime"
	"sync"

	"abikit/core/native"
	"abikit/core/native/interp"
	"abikit/sdk/go/cabi"
)

// lib holds the library's functions once it is loaded.
var lib struct {
	// Accessors, which neither allocate nor raise, and so are leaves.
	gettop, settop, pushvalue, rotate, copy, typeOf, iscfunction, isinteger,
	toboolean, tointegerx, tonumberx, tolstring, topointer, tocfunction, rawlen,
	pushnil, pushboolean, pushinteger, pushnumber, rawget, rawgeti, getmetatable cabi.Func

	version, newstate, load, pcallk, checkstack, gc, sethook, pushlstring, pushcclosure,
	createtable, rawset, rawseti, ref, unref, requiref, where cabi.Func

	// These raise, so they are only ever jumped to.
	raise, argerror, typeerror cabi.Func

	openBase, openString, openTable, openMath, openUTF8, openDebug cabi.Func
}

// Constants of lua.h.
const (
	registry = -1_000_000 - 1000

	statusOK     = 0
	statusMemory = 4

	gcCollect = 2

	maskCall  = 1 << 0
	maskCount = 1 << 3
)

func upvalue(n int) int { return registry - n }

// Load opens the system's Lua library, once. Its error says what to install.
var Load = sync.OnceValue(func() error {
	names, advice := []string{"liblua5.4.so.0", "liblua5.4.so.5.4", "liblua5.4.so", "liblua-5.4.so", "liblua.so.5.4"},
		"install it (Debian and Ubuntu: apt install liblua5.4-0; Fedora: dnf install lua-libs)"
	if runtime.GOOS == "windows" {
		names, advice = []string{"lua54.dll"}, "put a 64-bit lua54.dll beside the program"
	}
	return load(names, advice)
})

func load(names []string, advice string) error {
	if err := native.Start(); err != nil {
		return err
	}
	library, err := native.OpenSystem(names...)
	if err != nil {
		return fmt.Errorf("scripts need the Lua 5.4 library, and %s was not found: %s", names[0], advice)
	}
	for name, fn := range map[string]*cabi.Func{
		"lua_gettop": &lib.gettop, "lua_settop": &lib.settop, "lua_pushvalue": &lib.pushvalue,
		"lua_rotate": &lib.rotate, "lua_copy": &lib.copy, "lua_type": &lib.typeOf,
		"lua_iscfunction": &lib.iscfunction, "lua_isinteger": &lib.isinteger, "lua_toboolean": &lib.toboolean,
		"lua_tointegerx": &lib.tointegerx, "lua_tonumberx": &lib.tonumberx, "lua_tolstring": &lib.tolstring,
		"lua_topointer": &lib.topointer, "lua_tocfunction": &lib.tocfunction, "lua_rawlen": &lib.rawlen,
		"lua_pushnil": &lib.pushnil, "lua_pushboolean": &lib.pushboolean, "lua_pushinteger": &lib.pushinteger,
		"lua_pushnumber": &lib.pushnumber, "lua_rawget": &lib.rawget, "lua_rawgeti": &lib.rawgeti,
		"lua_getmetatable": &lib.getmetatable, "lua_version": &lib.version, "lua_newstate": &lib.newstate,
		"lua_load": &lib.load, "lua_pcallk": &lib.pcallk,
		"lua_checkstack": &lib.checkstack, "lua_gc": &lib.gc, "lua_sethook": &lib.sethook,
		"lua_pushlstring": &lib.pushlstring, "lua_pushcclosure": &lib.pushcclosure, "lua_createtable": &lib.createtable,
		"lua_rawset": &lib.rawset, "lua_rawseti": &lib.rawseti, "luaL_ref": &lib.ref,
		"luaL_unref": &lib.unref, "luaL_requiref": &lib.requiref, "luaL_where": &lib.where,
		"lua_error": &lib.raise, "luaL_argerror": &lib.argerror, "luaL_typeerror": &lib.typeerror,
		"luaopen_base": &lib.openBase, "luaopen_string": &lib.openString, "luaopen_table": &lib.openTable,
		"luaopen_math": &lib.openMath, "luaopen_utf8": &lib.openUTF8, "luaopen_debug": &lib.openDebug,
	} {
		var found bool
		*fn, found = library.Lookup(name)
		if !found {
			return fmt.Errorf("the Lua library lacks %s, so it is not Lua 5.4: %s", name, advice)
		}
	}
	if _, version := interp.Leaf(lib.version, 0, 0, 0); version.Float64() != 504 {
		return fmt.Errorf("the Lua library is version %v, not 504: %s", version.Float64(), advice)
	}
	return nil
}
