// Frei0r runs frames of noise through the frei0r plugin that it is given.
package main

import (
	"fmt"
	"hash/crc32"
	"log"
	"os"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"
	frei0r "example.com/frei0r/frei0rapi"
	"example.com/frei0r/frei0rhost"
)

const width, height = 64, 48

func main() {
	host := must(frei0rhost.NewHost(bind.Config[struct{}]{}))
	library := must(frei0rhost.Open(host, os.Args[1], nil))
	plugin, link := library.Entries, library.Link
	must(plugin.Load(link))
	info := must(plugin.GetPluginInfo(link))
	instance := must(plugin.Construct(link, width, height))
	for i := range info.NumParams {
		if must(plugin.GetParamInfo(link, i)).Type == frei0r.ParamDouble {
			check(instance.SetParamValueDouble(0.5, i))
		}
	}
	const size = width * height
	in, out := make([]uint32, 3*size), make([]uint32, size)
	for i := range in {
		in[i] = uint32(i) * 2654435761
	}
	if info.PluginType < frei0r.PluginTypeMixer2 {
		check(instance.Update(1, in, out))
	} else {
		check(instance.Update2(1, in, in[size:], in[2*size:], out))
	}
	fmt.Printf("%s: output %08x\n", info.Name, crc32.ChecksumIEEE(cabi.Bytes(out)))
	check(instance.Destruct())
	check(plugin.Unload(link))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
