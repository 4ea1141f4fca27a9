// Package callshape tells a bridge how the arguments and the result of a call travel.
//
// Generated Go bindings and hosts that work straight from contracts both take
// their shapes from here.
package callshape

import (
	"errors"
	"fmt"
	"slices"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// Here is this machine's place in [spec.Targets].
var Here = cabi.ByTarget(0, 1, 2)

// Of returns the shape of c on this machine, or says why no bridge can carry it.
func Of(c *contract.Call) (cabi.Shape, error) {
	if err := Check(c); err != nil {
		return cabi.Shape{}, err
	}
	if structs := Structs(c, Here); len(structs) > 0 {
		return Plain(c).ByValue(structs), nil
	}
	return Plain(c), nil
}

// Plain returns the shape of c without its [Structs].
func Plain(c *contract.Call) cabi.Shape {
	shape := cabi.Shape{Params: uint8(len(c.Args)), FloatResult: c.Result != nil && isFloat(c.Result)}
	for i, v := range c.Args {
		shape.Floats |= cabi.Bool[uint16](isFloat(v)) << i
	}
	return shape
}

func isFloat(v *contract.Value) bool {
	info, _ := spec.Targets[0].Number(v.Type)
	return info.Float
}

// Structs returns those that c passes or returns by value on one of [spec.Targets].
func Structs(c *contract.Call, target int) map[int]cabi.Struct {
	all := map[int]cabi.Struct{}
	for i, v := range slices.Concat([]*contract.Value{c.Result}, c.Args) {
		if v != nil && v.Shape == contract.Struct {
			layout := v.Record.Layouts[target]
			all[cabi.Result+i] = cabi.Struct{Size: layout.Size, Passing: letters(layout.Passing)}
		}
	}
	return all
}

func letters(p spec.Passing) (text string) {
	if p.Indirect {
		return "*"
	}
	for _, piece := range p.Pieces {
		switch {
		case !piece.Float:
			text += "i"
		case piece.Size == 4:
			text += "f"
		default:
			text += "d"
		}
	}
	return text
}

// Check returns nil if a bridge can carry c on every target.
func Check(c *contract.Call) error {
	words, bytes := len(c.Args), 0
	for _, v := range append(slices.Clip(c.Args), c.Result) {
		switch {
		case v == nil:
		case v.Shape == contract.Unknown, v.Shape == contract.Number && v.Size > spec.PointerSize:
			return fmt.Errorf("no register holds a %s", v.Type)
		case v.Shape == contract.Struct && (v.Record.Unknown || v.Size == 0 || slices.ContainsFunc(v.Record.Layouts, overAligned)):
			return fmt.Errorf("it passes %s by value, which is empty, of unknown size or aligned to over 8 bytes", v.Type)
		case v == c.Result && v.Size > cabi.MaxByValue:
			return fmt.Errorf("it returns over %d bytes by value", cabi.MaxByValue)
		case v != c.Result:
			bytes += (v.Size + spec.PointerSize - 1) &^ (spec.PointerSize - 1)
		case v.Shape == contract.Struct:
			words++
		}
	}
	switch sig := c.Signature; {
	case sig.Variadic:
		return errors.New("it is variadic")
	case sig.Convention != "":
		return fmt.Errorf("it has the calling convention %s", sig.Convention)
	case words > cabi.MaxArgs:
		return fmt.Errorf("it has over %d parameters", cabi.MaxArgs-(words-len(c.Args)))
	case bytes > cabi.MaxByValue:
		return fmt.Errorf("it passes over %d bytes by value", cabi.MaxByValue)
	}
	return nil
}

func overAligned(l contract.Layout) bool { return l.Align > spec.PointerSize }
