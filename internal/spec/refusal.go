package spec

func (v *Value) outcomes() Outcomes {
	if v.Enum == nil || v.Enum.Outcomes == nil {
		return Outcomes{}
	}
	return *v.Enum.Outcomes
}

func refusalOr(v *EnumValue, otherwise Refusal) Refusal {
	if v == nil {
		return otherwise
	}
	return Refusal{Int: v.Value, Name: v}
}

// DefaultRefused returns the refusal of a function that states none. It never says
// "done": for a status, that would be 0.
func (s *Signature) DefaultRefused() Refusal {
	if s.Result.Meaning == Status {
		if info, _ := LinuxAMD64.Number(s.Result.Type); info.Signed {
			return Refusal{Int: -1}
		}
		return Refusal{Int: 1}
	}
	return refusalOr(s.Result.outcomes().Refused, Refusal{})
}

// DefaultRefusals returns the other two answers of a function that states only Refused.
func (s *Signature) DefaultRefusals() (wrongThread, unavailable Refusal) {
	o := s.Result.outcomes()
	return refusalOr(o.WrongThread, s.Refused), refusalOr(o.Unavailable, s.Refused)
}
