// Dice is a sco plugin in Go with a typed command and a setting.
package main

import "abikit/sdk/go/scoapi/export"

func init() { export.Register(plugin.New) }

func main() {}
