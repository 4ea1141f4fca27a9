package specfile

import (
	"slices"

	"abikit/internal/spec"
)

// function is an export or a table's function that has a role or takes a path.
type function struct {
	*spec.Item
	sig   *spec.Signature
	role  spec.EntryRole
	table *spec.Struct // nil for an export
	own   bool         // it is of the API under check
}

func (l *linker) findFunctions() {
	add := func(f function) {
		if f.role == spec.NoEntry && f.sig.ParamWith(spec.Path) == nil {
			return
		}
		l.functions = append(l.functions, f)
		if made := f.sig.Made(); f.role == spec.CreateEntry && made != nil {
			l.creators[made.Object()] = append(l.creators[made.Object()], f)
		}
	}
	for _, api := range l.WithUsed() {
		for p := range api.Parts() {
			if sig, role := p.Function(); sig != nil {
				add(function{p.Item, sig, role, p.Owner, api == l.API})
			}
		}
	}
}

// roles makes sure that a host can walk the life of a plugin, and of each object.
func (l *linker) roles() {
	entry := l.entryTable()
	first := map[spec.EntryRole]function{}
	destroyers, started := map[spec.Decl]function{}, map[spec.Decl]function{}
	for _, f := range l.functions {
		object := f.sig.Subject(f.role)
		ofPlugin := f.role != spec.NoEntry && f.role <= spec.UnloadEntry
		switch {
		case !f.own || isBroken(f.sig.Result.Type) && f.role != spec.LoadEntry || slices.ContainsFunc(f.sig.Params, func(p *spec.Param) bool { return isBroken(p.Type) }):
		case f.role != spec.LoadEntry && f.sig.ParamWith(spec.Path) != nil:
			l.Errorf(f.Pos, badMeaning, "%s takes a path, which only the load entry point gets", f.Name).Advise("write string")
		case ofPlugin && first[f.role].Item != nil:
			l.Errorf(f.Pos, duplicate, "%s is already the %s entry point", first[f.role].Name, f.role).Advise("give the role to one export")
		case ofPlugin && f.table != nil && (f.table != entry || f.role == spec.InfoEntry):
			l.Errorf(f.Pos, badMeaning, "a member of %s cannot be the %s entry point", f.table.Label(), f.role).
				Advise(`give the role to an export; load and unload may also be members of a variable with "role: entry"`)
		case f.role == spec.InfoEntry && !pointsToStruct(f.sig.Result.Type):
			l.Errorf(f.Pos, badMeaning, "the info entry point %s does not return a pointer to a struct", f.Name).Advise("return the struct that describes the plugin, or leave role out")
		case f.role == spec.CreateEntry && f.sig.Made() == nil:
			l.Errorf(f.Pos, badMeaning, "%s creates no object", f.Name).Advise("return a pointer to a struct or an alias of a pointer, or write it to an out parameter")
		case f.role > spec.CreateEntry && object == nil:
			l.Errorf(f.Pos, badMeaning, "%s has the %s role, but no object", f.Name, f.role).Advise(`mark the object's parameter with "this as"`)
		case f.role == spec.DestroyEntry && destroyers[object].Item != nil:
			l.Errorf(f.Pos, duplicate, "%s already destroys %s", destroyers[object].Name, object.Info().Name).Advise("give the role to one function")
		case f.role == spec.StopEntry && started[object].Item == nil:
			l.Errorf(f.Pos, badMeaning, "%s stops %s, but no start before it is left to undo", f.Name, object.Info().Name).Advise(`give the function that it undoes "role: start", and declare that first`)
		case f.role == spec.StopEntry && started[object].own:
			l.checkOrder(f.Name, f.Item, started[object].Item)
		case ofPlugin && f.table != nil:
			l.checkOrder(f.Name, f.Item, &l.EntryVariable().Item)
		}
		switch {
		case ofPlugin && f.own && first[f.role].Item == nil:
			first[f.role] = f
		case f.role == spec.DestroyEntry:
			destroyers[object] = f
		case f.role == spec.StartEntry:
			started[object] = f
		case f.role == spec.StopEntry:
			delete(started, object)
		}
	}
}

func pointsToStruct(t *spec.Type) bool {
	return t.Pointee() != nil && t.Pointee().Struct() != nil && !t.Pointee().Struct().Opaque
}

// entryTable checks the entry variable, and returns its table or nil.
func (l *linker) entryTable() *spec.Struct {
	entry := l.EntryVariable()
	if entry == nil {
		return nil
	}
	for _, d := range l.Decls {
		if v, ok := d.(*spec.Variable); ok && v.Entry && v != entry {
			l.Errorf(v.Pos, duplicate, "%s is already the entry", entry.Name).Advise("give the role to one variable")
		}
	}
	s := entry.Type.Struct()
	if !isBroken(entry.Type) && (s == nil || !s.IsTable() || s.Provider != spec.PluginSide) {
		l.Errorf(entry.Pos, badMeaning, "the entry %s is %s, which is no table that a plugin fills in", entry.Name, entry.Type).Advise(`give it the type of a table with "provider: plugin"`)
	}
	return s
}
