package cpp

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/csystem"
	"abikit/internal/lazy"
)

// packingHeader matches the headers of Windows that only push or pop a #pragma pack.
var packingHeader = lazy.Regexp(`(?i)^(?:pshpack(\d+)|poppack)\.h$`)

// packingName matches the names that other projects give to such headers.
var packingName = lazy.Regexp(`(?i)\b(?:(begin|push|start)_?pack(?:ed)?|pack(?:ed)?_?(begin|push|start|on)|(?:end|pop)_?pack(?:ed)?|pack(?:ed)?_?(?:end|pop|off))\d*\.h$`)

func (p *preprocessor) include(from *file, at clex.Offset, args []clex.Token) {
	i, ok := p.inclusionOf(from, at, args)
	if !ok {
		p.leaveUnread(Unread, at, `"`+clex.Spell(args)+`"`, "the name of the file is not known; define the macro with -D")
		return
	}
	f, err := p.files.find(i)
	if fault, ok := err.(*Error); ok {
		panic(fault)
	} else if err != nil {
		p.fail(at, "%v", err)
	}
	if f != nil {
		p.enter(f, at)
		return
	}
	switch name := i.bare(); p.ask(question{kind: including, name: name}).presence {
	case csystem.Present:
		if !slices.Contains(p.unit.System, name) {
			p.unit.System = append(p.unit.System, name)
		}
	case csystem.Missing:
		p.leaveUnread(Refusal, at, i.name, "the target has no such header")
	default:
		switch match := packingHeader().FindStringSubmatch(name); {
		case match == nil:
			p.leaveUnread(Unread, at, i.name, "the file cannot be found; name its folder with -I")
			if named := packingName().FindStringSubmatch(name); named != nil && named[1]+named[2] != "" {
				p.pragmaPack([]string{"push", name})
			} else if named != nil {
				p.pragmaPack([]string{"pop"})
			}
		case match[1] == "":
			p.pragmaPack([]string{"pop"})
		default:
			p.pragmaPack([]string{"push", match[1]})
		}
	}
}

func (p *preprocessor) leaveUnread(kind GapKind, at clex.Offset, name, reason string) {
	p.gap(kind, at, "#include "+name, reason)
	if template := p.files.template(name); template != "" && kind == Unread {
		if !slices.Contains(p.templates, template) {
			p.templates = append(p.templates, template)
		}
	} else if !slices.Contains(p.unread, name) && len(p.unread) < MaxIncludeDepth {
		p.unread = append(p.unread, name)
	}
	clear(p.undefined)
}

// template returns the text of a missing header's template, if that names all that it may define.
func (fs *Files) template(quotedName string) string {
	text, ok := fs.templates[quotedName]
	if !ok && fs.Template != nil {
		text = fs.Template(inclusion{name: quotedName}.bare())
		if isOpenEnded(clex.Tokens(text)) {
			text = ""
		}
		fs.templates[quotedName] = text
	}
	return text
}

// isOpenEnded reports whether a template includes a file, or leaves a line or a macro's name to the build.
func isOpenEnded(tokens []clex.Token) bool {
	isSlot := func(t clex.Token) bool { return strings.ContainsAny(t.Text, "@$%") }
	for start, end := 0, 0; start < len(tokens); start = end {
		end = lineEnd(tokens, start)
		line := tokens[start:end]
		if !isDirective(line[0]) {
			if isSlot(line[0]) {
				return true
			}
			continue
		}
		verb := clex.TextAt(line, 1)
		if verb == "include" || strings.Contains(verb, "define") && (len(line) > 2 && isSlot(line[2]) || len(line) > 3 && !line[3].Spaced && isSlot(line[3])) {
			return true
		}
	}
	return false
}

// inclusionOf reads the operand of #include or __has_include.
func (p *preprocessor) inclusionOf(from *file, at clex.Offset, args []clex.Token) (_ inclusion, ok bool) {
	if len(args) > 0 && args[0].Kind == clex.Ident {
		args = p.expandAll(args, at)
	}
	return literalInclusion(from, args)
}

func literalInclusion(from *file, args []clex.Token) (_ inclusion, ok bool) {
	name := clex.Spell(args)
	end := strings.IndexAny(name[min(1, len(name)):], `">`) + 1
	if end == 0 || name[0] != '"' && name[0] != '<' {
		return inclusion{}, false
	}
	return inclusion{name[:end+1], from}, true
}

var (
	// compilersName matches the names by which compilers tell of themselves and of the machine.
	compilersName = lazy.Regexp(`^(__|[a-z][a-z0-9]*$)`)
	guardName     = lazy.Regexp(`(?i)_h_*$|included|defined`)
	systemFolder  = lazy.Regexp(`^.(asm|asm-generic|bits|gnu|linux|machine|sys)/`)
)

// unreadMayDefine reports whether a header that was not found may have defined a macro. Another
// project's header defines none with this project's prefix, and only the system's define a compiler's.
func (p *preprocessor) unreadMayDefine(name string) bool {
	if slices.ContainsFunc(p.templates, func(text string) bool { return strings.Contains(text, name) }) {
		return true
	}
	if len(p.unread) == 0 {
		return false
	}
	if compilersName().MatchString(name) && !guardName().MatchString(name) {
		return slices.ContainsFunc(p.unread, systemFolder().MatchString)
	}
	prefix := prefixOf(name)
	isOwn := !slices.Contains([]string{"have", "has", "use", "enable", "with", "config"}, prefix) &&
		slices.ContainsFunc(p.own, func(f *file) bool { return f.definesPrefix(prefix) })
	return slices.ContainsFunc(p.unread, func(header string) bool {
		header = strings.ToLower(header)
		return !isOwn || header[0] == '"' || strings.Contains(header, prefix) || strings.Contains(header, "conf")
	})
}

func (f *file) definesPrefix(prefix string) bool {
	if f.prefixes == nil {
		f.prefixes = map[string]bool{}
		for args := range directives(f.tokens, "define") {
			f.prefixes[prefixOf(clex.TextAt(args, 0))] = true
		}
	}
	return f.prefixes[prefix]
}

func prefixOf(macro string) string {
	prefix, _, _ := strings.Cut(strings.TrimLeft(macro, "_"), "_")
	return strings.ToLower(prefix)
}
