package main

import (
	"testing"

	"abikit/core/sim/simtest"
)

func TestScenario(t *testing.T) { simtest.Sco(t, plugin).RunFile("scenario.txt") }
