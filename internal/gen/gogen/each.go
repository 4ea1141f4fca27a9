package gogen

import (
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec/cname"
)

// lister returns the method that ranges over what f gives for each index, unless that is
// more than one value, or Go cannot see where the list ends.
func (f *function) lister(receiver string, siblings []*function, names cname.Scope) body {
	c, index := f.caller(), f.params[f.Lists.Index]
	values := c.values()
	if len(values) != 1 || index.hidden || f.picks()[0] != f {
		return nil
	}
	params := slices.DeleteFunc(c.inputs(), func(v variable) bool { return v.name == index.goName })
	on := strings.Fields(receiver)[0]
	get := c.asFunc(on, variable{index.goName, index.form.goType})
	ends, code := "up to the first NULL", call("cabi.UntilNull", get)
	counter := lists.Find(siblings, func(other *function) bool { return other.Call == f.Lists.Counted })
	switch goType := values[0].goType; {
	case counter != nil && counter.caller().counts(params):
		ends, code = "below what "+counter.goName+" returns", call("cabi.Each", counter.caller().asFunc(on), get)
	case f.tableCount(f.Lists) != "":
		count := block("func() (int, error)", block("if !"+holds(f.Lists.Below), "return 0, c.table.Err()"), "return "+f.tableCount(f.Lists)+", nil")
		ends, code = "below "+f.Lists.Below.Name, call("cabi.Each", count, get)
	case f.Lists.Below != nil || f.Lists.Counted != nil:
		count := f.variable(index, "Count")
		params = append(params, variable{count, "int"})
		ends, code = "below "+count+", which is "+f.Lists.CountedBy, call("cabi.Each", "func() (int, error) { return "+count+", nil }", get)
	case f.Result.Shape == contract.Text && goType == "string", strings.HasPrefix(goType, "[]"), f.Result.Shape == contract.Function:
		return nil
	}
	name := names.Claim("Each" + exported(cname.TrimPrefix(f.goName, "Get")))
	if f.goName == "Get" {
		name = names.Claim("Each")
	}
	return body{comment(name+" yields what "+f.goName+" gives for each index "+ends+". An error ends the list.") +
		block(signature("func ("+receiver+") "+name, params, []variable{{"", "iter.Seq2[" + values[0].goType + ", error]"}}), "return "+code)}
}

// inputs returns all that the Go function takes.
func (c *caller) inputs() []variable {
	if c.takesLink() {
		return append([]variable{{"link", "*cabi.Link"}}, c.takes...)
	}
	return slices.Clone(c.takes)
}

// values returns what it gives, less its error.
func (c *caller) values() []variable {
	return lists.Filter(c.gives, func(v variable) bool { return v.name != "err" })
}

// counts reports whether c gives one integer, for arguments that are among params.
func (c *caller) counts(params []variable) bool {
	lacks := func(v variable) bool { return !slices.Contains(params, v) }
	return len(c.values()) == 1 && c.givesValue() && c.Result.Shape == contract.Number && !slices.ContainsFunc(c.inputs(), lacks)
}

// asFunc returns the method, which gives one value, as a func of params that also gives an
// error. Its other arguments are the variables of their names.
func (c *caller) asFunc(receiver string, params ...variable) string {
	method := receiver + "." + c.goName
	if c.fallible && slices.Equal(c.inputs(), params) {
		return method
	}
	var args []string
	for _, v := range c.inputs() {
		args = append(args, v.name)
	}
	made := call(method, args...)
	if !c.fallible {
		made += ", nil"
	}
	return block(list("func(", declare(params), ") ("+c.values()[0].goType+", error)"), "return "+made)
}
