//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))

package cshared_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/cabi/cshared"
)

// Agreement with a C compiler is tested in core/native, with a real plugin.
func TestEveryMixOfArgumentsComesBack(t *testing.T) {
	var bridge cshared.Bridge
	for floats := 0; floats < 1<<16; floats += 37 {
		shape := cabi.Shape{Params: 16, Floats: uint16(floats), FloatResult: floats%3 == 0}
		var sent, received cabi.Args
		for i := range sent {
			sent[i] = cabi.Word(floats<<32 | i)
		}
		fn, err := bridge.Export(shape, 0, func(args *cabi.Args) cabi.Word { received = *args; return 7 })
		if err != nil {
			t.Fatal(err)
		}
		if result, err := bridge.Call(fn, shape, &sent); result != 7 || err != nil || received != sent {
			t.Fatalf("%+v: received %x, returned %d, %v", shape, received, result, err)
		}
		bridge.Retire(fn)
	}
}

func TestPoolRunsOutAndRefills(t *testing.T) {
	var bridge cshared.Bridge
	var all []cabi.Func
	for i := cabi.Word(1); ; i++ {
		fn, err := bridge.Export(cabi.Shape{}, 0, func(*cabi.Args) cabi.Word { return i })
		if err != nil {
			break
		}
		all = append(all, fn)
	}
	if len(all) != 1024 {
		t.Errorf("the pool holds %d", len(all))
	}
	for i, fn := range all {
		before, _ := bridge.Call(fn, cabi.Shape{}, nil)
		bridge.Retire(fn)
		if after, _ := bridge.Call(fn, cabi.Shape{}, nil); before != cabi.Word(i+1) || after != 0 {
			t.Fatalf("function %d returned %d, and %d once retired", i+1, before, after)
		}
	}
}

type listener struct {
	cshared.Bridge
	heard *string
}

func (l listener) Caught(what string) { *l.heard = what }

func TestHostHearsOfATableThatCannotBeMade(t *testing.T) {
	var heard string
	var made []cabi.Func
	table := cabi.NewLink(listener{heard: &heard}, cabi.Version{}).Serve(func(l *cabi.Link) (cabi.Address, error) {
		for {
			fn, err := l.Bridge.Export(cabi.Shape{FloatResult: true}, 0, func(*cabi.Args) cabi.Word { return 0 })
			if err != nil {
				return 0, err
			}
			made = append(made, fn)
			t.Cleanup(func() { l.Bridge.Retire(fn) })
		}
	})
	if table != 0 || len(made) < 64 || !strings.Contains(heard, "are in use") {
		t.Errorf("after %d functions the table is %#x, and the host heard %q", len(made), table, heard)
	}
}

func TestPanicsStayInside(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = log
	var bridge cshared.Bridge
	for want, body := range map[string]cabi.Handler{
		"boom":                   func(*cabi.Args) cabi.Word { panic("boom") },
		"invalid memory address": func(*cabi.Args) cabi.Word { return cabi.Load[cabi.Word](0x1234) },
	} {
		fn, _ := bridge.Export(cabi.Shape{}, 99, body)
		got, err := bridge.Call(fn, cabi.Shape{}, nil)
		heard, _ := os.ReadFile(log.Name())
		if got != 99 || err != nil || !strings.Contains(string(heard), want) {
			t.Errorf("got %d, %v, and heard %s", got, err, heard)
		}
		bridge.Retire(fn)
	}
}
