package spectest

import (
	"fmt"
	"reflect"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
)

// Parse loads a spec from text, or ends the test.
func Parse(t testing.TB, text string) *spec.Spec {
	t.Helper()
	s, err := specfile.Parse("demo.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return s
}

// Load loads a spec from a file, or ends the test.
func Load(t testing.TB, file string) *spec.Spec {
	t.Helper()
	s, err := specfile.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Expect fails the test unless got is want.
func Expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// ExpectSameModel compares all of two models but their positions.
func ExpectSameModel(t testing.TB, got, want *spec.Spec) {
	t.Helper()
	if path := difference(reflect.ValueOf(got), reflect.ValueOf(want), map[[2]any]bool{}); path != "" {
		t.Errorf("the models differ at Spec%s", path)
	}
}

func difference(a, b reflect.Value, seen map[[2]any]bool) string {
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		pair := [2]any{a.Interface(), b.Interface()}
		if a.IsNil() != b.IsNil() || !a.IsNil() && a.Elem().Type() != b.Elem().Type() {
			return fmt.Sprintf(": %v and %v", a, b)
		}
		if a.IsNil() || seen[pair] || a.Type() == reflect.TypeFor[*spec.Target]() && a.Equal(b) {
			return ""
		}
		seen[pair] = a.Kind() == reflect.Pointer
		return difference(a.Elem(), b.Elem(), seen)
	case reflect.Slice:
		if a.Len() != b.Len() {
			return fmt.Sprintf(": lengths %d and %d", a.Len(), b.Len())
		}
		for i := range a.Len() {
			if path := difference(a.Index(i), b.Index(i), seen); path != "" {
				return fmt.Sprintf("[%d]%s", i, path)
			}
		}
	case reflect.Struct:
		for i := range a.NumField() {
			if field := a.Type().Field(i); field.Type != reflect.TypeFor[spec.Pos]() && field.Name != "Comment" {
				if path := difference(a.Field(i), b.Field(i), seen); path != "" {
					return "." + field.Name + path
				}
			}
		}
	default:
		if !a.Equal(b) {
			return fmt.Sprintf(": %#v and %#v", a, b)
		}
	}
	return ""
}
