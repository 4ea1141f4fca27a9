// Tally is a Ready Up plugin in Go that counts each player's kills.
package main

import "abikit/sdk/go/ruapi/export"

func init() { export.Register(plugin.New) }

func main() {}
