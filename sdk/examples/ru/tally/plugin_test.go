package main

import (
	"testing"

	"abikit/core/sim/simtest"
)

func TestScenario(t *testing.T) { simtest.RU(t, plugin).RunFile("scenario.txt") }
