package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"abikit/internal/abicmd"
	"abikit/internal/cliapp"
	"abikit/internal/contract"
	"abikit/internal/gen"
	"abikit/internal/modcopy"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/specfile"
)

func generate(c *cli.Context) error {
	project, err := loadSound(c)
	if err != nil {
		return err
	}
	s, file := project.Spec, project.File
	if c.Bool("release") {
		if err := requireFrozen(s); err != nil {
			return err
		}
	}
	var spared spec.Languages
	if chosen, err := abicmd.Languages(c); err != nil {
		return err
	} else if chosen != 0 {
		s.Output.Languages, spared = chosen, ^chosen
	}
	out := cmp.Or(c.String("out"), specfile.Root(file))
	if err := findModule(c, s, out); err != nil {
		return err
	}
	files, err := gen.Files(s)
	if err != nil {
		return err
	}
	plan, err := gen.Compare(out, file, files, spared)
	if err != nil {
		return err
	}
	if c.Bool("check") {
		return reportStale(c, s, out, plan)
	}
	written, err := syncRuntime(s, out, modcopy.Provide)
	if err != nil {
		return err
	}
	for _, path := range written {
		fmt.Fprintln(c.App.Writer, "wrote", path)
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	for _, change := range plan.Changes {
		verb := "wrote"
		if change.State == owned.Obsolete {
			verb = "removed"
		}
		fmt.Fprintln(c.App.Writer, verb, change.Path)
	}
	printGaps(c.App.ErrWriter, files.Gaps, c.Bool("all-notes"))
	return nil
}

// notesOfACause is the most gaps with one cause that are listed. Of more, the first stands for all.
const notesOfACause = 3

func printGaps(w io.Writer, gaps []contract.Gap, all bool) {
	causeOf := func(gap contract.Gap) contract.Gap {
		return contract.Gap{Language: gap.Language, Effect: gap.Effect, Cause: gap.Cause}
	}
	total, seen := map[contract.Gap]int{}, map[contract.Gap]int{}
	for _, gap := range gaps {
		total[causeOf(gap)]++
	}
	for _, gap := range gaps {
		cause := causeOf(gap)
		switch seen[cause]++; {
		case all || total[cause] <= notesOfACause:
			fmt.Fprintln(w, gap)
		case seen[cause] == 1:
			fmt.Fprintf(w, "%s (and %d more like it, which --all-notes lists)\n", gap, total[cause]-1)
		}
	}
}

// findModule gives the Go bindings their import path. Outside any module nothing
// could import them, so a project that is all C goes without.
func findModule(c *cli.Context, s *spec.Spec, out string) (err error) {
	if !wantsGo(s) || s.Output.Module != "" {
		return nil
	}
	s.Output.Module, err = gen.ImportPath(out)
	if err != nil || s.Output.Module != "" {
		return err
	}
	fmt.Fprintln(c.App.ErrWriter, "abigen: no Go bindings, since the output folder is in no Go module; run go mod init to get them, or put go: {} in the spec")
	for _, api := range s.APIs {
		api.Go = spec.GoOutput{}
	}
	return nil
}

func reportStale(c *cli.Context, s *spec.Spec, out string, plan *gen.Plan) error {
	runtime, err := syncRuntime(s, out, modcopy.Stale)
	if err != nil {
		return err
	}
	for _, path := range runtime {
		fmt.Fprintf(c.App.ErrWriter, "%s: %s\n", path, owned.Outdated)
	}
	for _, change := range plan.Changes {
		fmt.Fprintf(c.App.ErrWriter, "%s: %s\n", change.Path, change.State)
	}
	if len(plan.Changes)+len(runtime) > 0 {
		return cliapp.Short(errors.New("the generated files are stale; run abigen without --check"))
	}
	return nil
}

func requireFrozen(s *spec.Spec) error {
	var pending diag.Diagnostics
	for _, api := range s.APIs {
		if api.Unreleased() {
			pending = append(pending, diag.Diagnostic{
				Pos: api.Pos, Rule: "unreleased", Message: fmt.Sprintf("%s %s is not frozen", api.Name, api.Version),
				Fix: "review it with ru abi diff, then run abigen freeze",
			})
		}
	}
	if len(pending) > 0 {
		return cliapp.Short(pending)
	}
	return nil
}
