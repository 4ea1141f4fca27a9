package main

import (
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"abikit/internal/build"
	"abikit/internal/cliapp"
	"abikit/internal/sanitizer"
)

// variantFlags are those of each command that builds. debug describes --debug.
func variantFlags(debug string) []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "debug", Usage: debug},
		&cliapp.Choice{StringFlag: cli.StringFlag{Name: "sanitize", Usage: "build C and C++ with the sanitizer `KIND`"}, Values: sanitizer.Kinds},
	}
}

const unoptimised = "build without optimising, so that a debugger sees every local"

func variantOf(c *cli.Context) build.Variant {
	return build.Variant{Debug: c.Bool("debug"), Sanitize: c.String("sanitize")}
}

// seconds is a flag's time above zero, in which a bare number counts seconds.
type seconds struct{ time.Duration }

func (s *seconds) Set(text string) (err error) {
	s.Duration, err = time.ParseDuration(text)
	if err != nil {
		s.Duration, err = time.ParseDuration(text + "s")
	}
	if err != nil || s.Duration <= 0 {
		return errors.New("give a time above zero, such as 90, 2m or 500ms")
	}
	return nil
}
