package scoplugin

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Command describes a command.
type Command struct {
	Name        string // a dotted name below the plugin's id
	Title, Help string
	Capability  string // if set, the command runs only while this is on
}

// Register adds a command until the plugin unloads. Its arguments are the fields of
// the struct A, in order: strings, bools, integers and floats. The tag `arg` names
// one, by default with the field's name in lower case, and `help` describes it.
//
// If run fails, the error's text is the reply. The result is the [scoapi.Result]
// that it wraps, or else [scoapi.Failed].
func Register[A any](h *Host, c Command, run func(args A) (reply string, err error)) error {
	defs, err := describe(reflect.TypeFor[A]())
	if err == nil {
		err = h.register(c, defs, func(given []scoapi.Arg) (string, error) {
			var args A
			if err := assign(reflect.ValueOf(&args).Elem(), defs, given); err != nil {
				return "", err
			}
			return run(args)
		})
	}
	if err != nil {
		return fmt.Errorf("command %s: %w", c.Name, err)
	}
	return nil
}

func (h *Host) register(c Command, defs []scoapi.ArgDef, run scoapi.CommandFunc) (err error) {
	fn, err := scoapi.NewCommandFn(h.Link(), 0, func(args []scoapi.Arg) (reply string, err error) {
		err = h.owner.Try(func() (err error) {
			reply, err = run(args)
			return err
		})
		if _, bare := err.(scoapi.Result); err != nil && !bare {
			reply = err.Error()
		}
		return reply, err
	})
	if err != nil {
		return err
	}
	defer h.Link().ReleaseIf(&err, cabi.Callback(fn))
	return h.RegisterCommand(&scoapi.Command{
		Name: c.Name, Title: c.Title, Help: c.Help, Args: defs, Fn: fn,
		Capability: cabi.NullString{String: c.Capability, Valid: c.Capability != ""},
	})
}

func describe(args reflect.Type) (defs []scoapi.ArgDef, err error) {
	if args.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its arguments are a %s: make them the fields of a struct", args)
	}
	for field := range args.Fields() {
		def := scoapi.ArgDef{Name: cmp.Or(field.Tag.Get("arg"), strings.ToLower(field.Name)), Help: field.Tag.Get("help")}
		switch zero := reflect.Zero(field.Type); {
		case !field.IsExported():
			return nil, fmt.Errorf("the field %s cannot be set: start its name with a capital", field.Name)
		case zero.CanInt(), zero.CanUint():
			def.Type = scoapi.ArgInt
		case zero.CanFloat():
			def.Type = scoapi.ArgFloat
		case zero.Kind() == reflect.String:
			def.Type = scoapi.ArgString
		case zero.Kind() == reflect.Bool:
			def.Type = scoapi.ArgBool
		default:
			return nil, fmt.Errorf("the field %s is a %s: use a string, bool, integer or float", field.Name, field.Type)
		}
		defs = append(defs, def)
	}
	return defs, nil
}

// assign fills in args from values that the host has checked against defs.
func assign(args reflect.Value, defs []scoapi.ArgDef, given []scoapi.Arg) error {
	if len(given) != len(defs) {
		return scoapi.BadArg
	}
	for i, arg := range given {
		switch field := args.Field(i); {
		case arg.Type != defs[i].Type:
			return scoapi.BadArg
		case arg.Type == scoapi.ArgString:
			field.SetString(arg.S.String)
		case arg.Type == scoapi.ArgBool:
			field.SetBool(arg.I != 0)
		case field.CanFloat() && !field.OverflowFloat(arg.F):
			field.SetFloat(arg.F)
		case field.CanInt() && !field.OverflowInt(arg.I):
			field.SetInt(arg.I)
		case field.CanUint() && arg.I >= 0 && !field.OverflowUint(uint64(arg.I)):
			field.SetUint(uint64(arg.I))
		default:
			return Fail(scoapi.BadArg, "%s is out of range", defs[i].Name)
		}
	}
	return nil
}

// Fail returns an error that gives a command both its result and its reply.
func Fail(result scoapi.Result, format string, args ...any) error {
	return failure{result, fmt.Sprintf(format, args...)}
}

type failure struct {
	result scoapi.Result
	reply  string
}

func (f failure) Error() string { return f.reply }
func (f failure) Unwrap() error { return f.result }
