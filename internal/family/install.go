package family

import "strings"

// Source is what the manifest in a folder of sources says about building it.
type Source struct {
	Name    string
	Library string // the name of the file to compile into; "" for a script or a pack
	// Files maps the names of the files that are installed as they are to their paths.
	Files map[string]string
}

// SourceError is a mistake in a manifest, or in the files that it names.
type SourceError struct{ error }

// Companion is a file that goes from a library's sources to its side, if they have it.
type Companion struct {
	from, to string // NAME stands for the plugin's name
	Use      Use
}

// Use says when a companion is installed.
type Use int

// The uses.
const (
	Always   Use = iota
	Default      // a copy that is already in a real plugins folder is the operator's, and stays
	TrialRun     // only in a folder that exists to run this plugin
)

var settingsFile = Companion{"NAME.cfg", "NAME.cfg", Default}

// For returns the companion's name among the sources of a plugin, and once installed.
func (c Companion) For(plugin string) (from, to string) {
	return strings.Replace(c.from, "NAME", plugin, 1), strings.Replace(c.to, "NAME", plugin, 1)
}
