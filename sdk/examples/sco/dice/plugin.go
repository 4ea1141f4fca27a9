package main

import (
	"fmt"
	"math/rand/v2"

	"abikit/sdk/go/scoapi"
	"abikit/sdk/go/scoplugin"
)

var plugin = scoplugin.Plugin{
	Name:    "dice",
	Version: "1.0.0",
	Needs:   scoplugin.Version{Major: 1, Minor: 1}, // as in plugin.ini
	Start:   start,
}

type roll struct {
	Player string `help:"Who rolls"`
	Dice   uint8  `help:"How many dice"`
}

func start(host *scoplugin.Host) error {
	settings, err := host.Settings()
	if err != nil {
		return err
	}
	command := scoplugin.Command{Name: "dice.roll", Title: "Roll dice", Help: "Rolls dice and adds them up"}
	return scoplugin.Register(host, command, func(args roll) (string, error) {
		if args.Dice == 0 {
			return "", scoplugin.Fail(scoapi.BadArg, "%s needs at least one die", args.Player)
		}
		sides, err := settings.GetInt("sides")
		if err != nil {
			return "", err
		}
		var sum int64
		for range args.Dice {
			sum += 1 + rand.Int64N(sides)
		}
		return fmt.Sprintf("%s rolls %dd%d: %d", args.Player, args.Dice, sides, sum), nil
	})
}
