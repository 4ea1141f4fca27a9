package contract

import (
	"cmp"
	"slices"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Version is where a record or a result states one: in Major and Minor, or else in Packed.
type Version struct {
	Packed, Major, Minor *Value
	In                   *Value // the field that holds those, if they are in a struct within an Entry's table
}

// HasMinor reports whether a minor can be read. A Major alone stands for minor 0.
func (v Version) HasMinor() bool { return v.Packed != nil || v.Minor != nil }

func versionIn(values []*Value) Version {
	major, minor, packed := with(values, spec.Major), with(values, spec.Minor), with(values, spec.Packed)
	if packed != nil && (major == nil || minor == nil) {
		return Version{Packed: packed}
	}
	return Version{Major: major, Minor: minor}
}

// Gate is how a host learns from an entry point's result whether a plugin may load.
// The result must not be NULL and must pass its checks. Its major must then be the
// host's, and its minor no newer. With no major stated, only the minor counts.
type Gate struct {
	Record *Record // what the result points to; nil if the result is the version itself
	Version

	// Required are the fields that a record of every accepted size has, in order.
	Required []*Value
}

// Entry is a variable through which a host reaches a plugin.
type Entry struct {
	*spec.Variable
	Table *Record
	Gate  *Gate // nil if the table states no version
}

func (r *resolver) entry(v *spec.Variable) *Entry {
	table := r.records[v.Type.Struct()]
	version := table.Version
	for _, m := range table.Members {
		if version == (Version{}) && m.Shape == Struct && m.Record.Version != version {
			version = m.Record.Version
			version.In = m
		}
	}
	return &Entry{v, table, newGate(table, version)}
}

func gateOf(c *Call) *Gate {
	switch {
	case c.Result == nil:
		return nil
	case c.Result.Pointee() != nil:
		return newGate(c.Result.Pointee(), c.Result.Pointee().Version)
	}
	return newGate(nil, versionIn([]*Value{c.Result}))
}

func newGate(record *Record, version Version) *Gate {
	g := &Gate{Record: record, Version: version}
	if g.Record != nil {
		for _, v := range g.Record.Members {
			optional := g.Record.Since.Before(v.Field.Since) || v.At[0].End() > g.Record.Layouts[0].MinSize
			if !optional || v == g.Packed || v == g.Major || v == g.Minor || v == g.In {
				g.Required = append(g.Required, v)
			}
		}
	}
	if g.Version == (Version{}) {
		return nil
	}
	return g
}

func (r *resolver) findEntryPoints(api *API) {
	candidates := api.Exports
	if v := api.EntryVariable(); v != nil {
		api.Entry, api.Required = r.entry(v), []string{v.Name}
		candidates = slices.Concat(candidates, api.Entry.Table.Functions)
	}
	api.Info = lists.Find(api.Exports, func(c *Call) bool { return c.Entry == spec.InfoEntry })
	api.Load = lists.Find(candidates, func(c *Call) bool { return c.Entry == spec.LoadEntry })
	api.Unload = lists.Find(candidates, func(c *Call) bool { return c.Entry == spec.UnloadEntry })
	api.supply()
	if api.Load != nil {
		api.Load.Gate = gateOf(api.Load)
		// A bare version serves the gate as well as a struct does.
		api.Info = cmp.Or(api.Info, lists.Find(api.Exports, func(c *Call) bool {
			meaning := c.Signature.Result.Meaning
			return c.Entry == spec.NoEntry && len(c.Args) == 0 && (meaning == spec.Packed || meaning == spec.Major)
		}))
	}
	if api.Info != nil {
		api.Info.Entry = spec.InfoEntry
		if len(api.Info.Args) == 0 {
			api.Info.Gate = gateOf(api.Info)
		}
	}
	for _, c := range api.Exports {
		if c.Required = c.Required || c == api.Info; c.Required {
			api.Required = append(api.Required, c.Name)
		}
	}
	api.Gated = api.Load != nil || api.Info != nil || api.MinorMacro != "" || api.VersionMacro != ""
	for _, r := range api.Records {
		r.Presented = api.Load != nil && r.SizeField != nil && len(r.Layouts[0].Sizes) > 1
		api.Functions = append(api.Functions, r.Functions...)
		if r.IsHostTable() && r.Version.HasMinor() && r.Naming != spec.Untagged && !r.Unknown {
			api.HostTable = cmp.Or(api.HostTable, r)
		}
	}
}

// Supply is what a host passes to an entry point, or a provider puts in its table, without being asked.
type Supply int

// The supplies.
const (
	NoSupply    Supply = iota
	HostTable          // the host's table of functions
	Handle             // the plugin's handle
	HostVersion        // the version that the host presents, packed
	HostMajor
	HostMinor
	LoadResult  // what the load entry point returned
	LibraryPath // the plugin's file
)

var supplies = map[spec.Meaning]Supply{spec.Self: Handle, spec.Packed: HostVersion, spec.Major: HostMajor, spec.Minor: HostMinor}

// supply gives the arguments of Load and Unload theirs.
func (api *API) supply() {
	load, tables := api.Load, 0
	startable := load == nil || !load.Ending.IsValue() || load.Result.Type.Pointee() != nil
	for _, c := range []*Call{load, api.Unload} {
		if c == nil {
			continue
		}
		for _, v := range c.Args {
			switch {
			case v.Role != Input || v.Supply == LibraryPath:
			case c == load && v.Pointee().IsHostTable():
				v.Supply = HostTable
				tables++
			case c != load && v.Meaning != spec.Self && load != nil && load.Result != nil && v.Type.Pointee() != nil && v.Type.String() == load.Result.Type.String():
				v.Supply = LoadResult
			default:
				v.Supply = supplies[v.Meaning]
			}
			startable = startable && (v.Supply != NoSupply || v.Role == This && c.ThisFrom != FromCaller)
		}
	}
	api.Startable = startable && tables <= 1
	api.Loadable = startable && tables == 1
}

// findTrusted waits for an API that names its load entry point. Until one does, as
// after an import, nothing says which side provides a table.
func (r *resolver) findTrusted() {
	r.HasLoad = slices.ContainsFunc(r.APIs, func(api *API) bool { return api.Load != nil })
	exported := map[*Record]bool{}
	for _, c := range r.allCalls {
		if c.Kind == Export {
			exported[c.Result.Pointee()] = true
		}
	}
	for _, rec := range r.allRecords {
		rec.Trusted = r.HasLoad && rec.IsHostTable() && !exported[rec]
	}
}
