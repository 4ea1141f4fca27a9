package core

// withdraw kills p's handle, undoes its registrations, newest first, and refuses new ones.
func (p *Plugin) withdraw() {
	p.state.Store(stopped)
	p.Link.Stop()
	if p.kill != nil {
		p.kill()
	}
	for {
		p.mu.Lock()
		r := p.newest
		p.mu.Unlock()
		if r == nil {
			return
		}
		r.Withdraw()
	}
}

// Registration is something that a plugin holds in the host until it gives it
// back or stops.
type Registration struct {
	owner        *Plugin
	undo         func() // nil once withdrawn
	older, newer *Registration
}

// Own records that p holds something which undo takes back. undo runs once,
// with no lock of this package held. If p has stopped, Own returns nil and never
// calls undo.
func (p *Plugin) Own(undo func()) *Registration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Stopped() {
		return nil
	}
	r := &Registration{owner: p, undo: undo, older: p.newest}
	if r.older != nil {
		r.older.newer = r
	}
	p.newest = r
	return r
}

// Withdraw undoes the registration and reports whether it was still held.
func (r *Registration) Withdraw() bool {
	undo := r.unlink()
	if undo == nil {
		return false
	}
	undo()
	return true
}

func (r *Registration) unlink() (undo func()) {
	p := r.owner
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.undo == nil {
		return nil
	}
	if r.older != nil {
		r.older.newer = r.newer
	}
	if r.newer != nil {
		r.newer.older = r.older
	} else {
		p.newest = r.older
	}
	undo, r.undo, r.older, r.newer = r.undo, nil, nil, nil
	return undo
}
