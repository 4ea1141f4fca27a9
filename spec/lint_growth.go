package spec

import "slices"

// occupied returns the minor from which f's bytes were part of its struct.
func (f *Field) occupied() Version {
	for f.Replaces != nil {
		f = f.Replaces
	}
	return f.Since
}

// spending marks the fields of s that lie in the room of a reserved one: those
// that say what they replace, and their neighbours of the same minor.
func (l *linter) spending(s *Struct) []bool {
	spends, places := make([]bool, len(s.Fields)), l.layouts[0].Struct(s).Fields
	roomEnd := 0
	for i, f := range s.Fields {
		if f.Replaces != nil {
			roomEnd = places[i].Offset + l.layouts[0].Of(f.Replaces.Type).Size
		}
		spends[i] = f.Replaces != nil || i > 0 && spends[i-1] && s.Fields[i-1].Since == f.Since && places[i].Offset < roomEnd
	}
	return spends
}

// backdated returns the last fields of s if they claim an older minor than a
// greater number of released fields before them. Their since is then the likely
// mistake, and not the place of all those others.
func (l *linter) backdated(s *Struct) []*Field {
	start := len(s.Fields) - 1
	if start < 0 || s.Union || l.spending(s)[start] {
		return nil
	}
	claimed := s.Fields[start].Since
	for start > 0 && s.Fields[start-1].Since == claimed {
		start--
	}
	newer := 0
	for i, spends := range l.spending(s)[:start] {
		if since := s.Fields[i].Since; !spends && claimed.Before(since) && !l.released.Before(since) {
			newer++
		}
	}
	if last := s.Fields[start:]; len(last) < newer {
		return last
	}
	return nil
}

// additions splits the fields that came after s into those that were appended
// and those that were inserted. One that spends a reserved field is neither.
func (l *linter) additions(s *Struct) (appended, inserted []int) {
	if l.backdated(s) != nil { // then every older size is wrong too
		return nil, nil
	}
	spends := l.spending(s)
	var oldestAfter *Version
	for i, f := range slices.Backward(s.Fields) {
		switch {
		case spends[i] || f.Since == s.Since:
		case oldestAfter != nil && oldestAfter.Before(f.Since) && !s.Union:
			inserted = append(inserted, i)
		default:
			appended = append(appended, i)
		}
		if v := f.occupied(); oldestAfter == nil || v.Before(*oldestAfter) {
			oldestAfter = &v
		}
	}
	slices.Reverse(appended)
	return appended, inserted
}

func (v Version) predecessor() Version { return Version{v.Major, v.Minor - 1} }

func memberOrder(l *linter, s subject) {
	def := s.defined()
	if def == nil {
		return
	}
	_, inserted := l.additions(def)
	for _, i := range inserted {
		f := def.Fields[i]
		found := l.flag(joinPath(s.path, f.Name), f.Pos, "(since %s) stands before an older member", f.Since).
			because("plugins built for %s expect that member where %s is now", f.Since.predecessor(), f.label())
		if last := def.Fields[len(def.Fields)-1]; last.Since.Before(f.Since) && !l.released.Before(f.Since) {
			found.fix(`if %s is the new one, give it "since: next"; otherwise move %s to the end`, last.label(), f.label())
		} else {
			found.fix(`move it to the end or, if it spends a reserved field, add "replaces:" with that field's entry`)
		}
	}
	for _, f := range l.backdated(def) {
		l.flag(joinPath(s.path, f.Name), f.Pos, "counts as part of %s, but stands after members of later minors", f.Since).
			because("a member without a since is as old as the declaration that holds it").
			fix(`if it is new, give it "since: next"`)
	}
}

func tailPadding(l *linter, s subject) {
	def := s.defined()
	if def == nil || def.Union || def.SizeField() == nil {
		return
	}
	appended, _ := l.additions(def)
	for _, i := range appended {
		f := def.Fields[i]
		before := f.Since.predecessor()
		for t, layout := range l.layouts {
			if f.Meaning != Reserved && l.histories[t].CoveredBefore(def, i) {
				size, place := l.histories[t].SizeAt(def, before), layout.Struct(def).Fields[i]
				l.flag(joinPath(s.path, f.Name), f.Pos, "(since %s) fits in the tail padding of %s", f.Since, before).
					because("%s is %d in %s, which already covers it, so a reader cannot tell whether %s was filled in", def.SizeField().Name, size, before, f.label()).
					fix("put %d reserved bytes before %s, so that it starts at offset %d", size-place.Offset, f.label(), size)
				break
			}
		}
	}
}

func fixedGrew(l *linter, s subject) {
	def := s.defined()
	if def == nil || def.Grows {
		return
	}
	appended, _ := l.additions(def)
	for _, i := range appended {
		f := def.Fields[i]
		grew := slices.ContainsFunc(l.histories, func(h *History) bool { return h.SizeAt(def, f.Since) != h.SizeAt(def, f.Since.predecessor()) })
		if grew || !def.Union { // a union may gain a member that fits
			l.flag(joinPath(s.path, f.Name), f.Pos, "(since %s) was added to a %s that cannot grow", f.Since, def.Keyword()).
				because("code built for %s neither fills it in nor leaves room for it", f.Since.predecessor()).
				fix(`add a new type instead or, if a size, stride or version tells each reader what is there, say "grows: true"`)
		}
	}
}

// reservedMisfit lays the struct out on both sides of each minor that spent a
// reserved field: nothing that was there before may move.
func reservedMisfit(l *linter, s subject) {
	def := s.defined()
	if def == nil {
		return
	}
	checked := map[Version]bool{}
	for _, f := range def.Fields {
		if f.Replaces == nil || checked[f.Since] {
			continue
		}
		checked[f.Since] = true
		if slices.ContainsFunc(l.histories, func(h *History) bool { return h.disturbs(def, f.Since) }) {
			l.flag(joinPath(s.path, f.Name), f.Pos, "(since %s) does not take up exactly the room of %s", f.Since, f.Replaces.label()).
				because("the rest of the %s no longer lies where %s has it", def.Keyword(), f.Since.predecessor()).
				fix("keep its size and alignment within the reserved field's, and follow it with a reserved field for what is left")
		}
	}
}

// disturbs reports whether minor v moved a field of s, shrank s, or grew one that may not grow.
func (h *History) disturbs(s *Struct, v Version) bool {
	old, now := h.layoutAt(v.predecessor()).Struct(s), h.layoutAt(v).Struct(s)
	places := map[*Field]FieldLayout{}
	for i, f := range s.fieldsAt(v.predecessor()) {
		places[f] = old.Fields[i]
	}
	for i, f := range s.fieldsAt(v) {
		if place, kept := places[f]; kept && place != now.Fields[i] {
			return true
		}
	}
	return now.Size < old.Size || now.Extent != old.Extent && !s.Grows
}

func growableByValue(l *linter, s subject) {
	if s.Value == nil {
		return
	}
	if held := s.Type.Held(); held != nil && held.Grows {
		l.flag(s.path, s.Pos, "holds %s by value, and %[1]s may grow", held.Name).
			because("a member appended to %s would move what comes after it, or change how it is passed", held.Name).
			fix(`use a pointer, or give %s "grows: false"`, held.Name)
	}
}

func arrayStride(l *linter, s subject) {
	if s.Value == nil || s.Stride != "" || s.Len == "" && s.Count < 2 || s.Type.Pointee() == nil {
		return
	}
	if held := s.Type.Pointee().Held(); held != nil && held.Grows {
		l.flag(s.path, s.Pos, "is an array of %s, which may grow, and has no stride", held.Name).
			because("once it grows, the two sides disagree on where every element but the first starts").
			fix(`pass the element size beside it and add stride=NAME, or give %s "grows: false"`, held.Name)
	}
}
