// Ladspa runs a sawtooth through each plugin of the LADSPA library that it is given.
package main

import (
	"fmt"
	"hash/crc32"
	"log"
	"os"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"
	ladspa "example.com/ladspa/ladspaapi"
	"example.com/ladspa/ladspahost"
)

const rate, frames = 48000, 1024

func main() {
	host := must(ladspahost.NewHost(bind.Config[struct{}]{}))
	library := must(ladspahost.Open(host, os.Args[1], nil))
	for plugin, err := range library.Entries.EachDescriptor(library.Link) {
		instance := must(must(plugin, err).Instantiate(rate))
		hints, ports := must(plugin.PortRangeHints()), make([]ladspa.Data, plugin.PortCount()*frames)
		for p, kind := range plugin.PortDescriptors() {
			port := ports[p*frames:][:frames]
			for i := range port {
				port[i] = ladspa.Data(i%64)/32 - 1
			}
			if hint := hints[p]; kind&ladspa.PortControl != 0 { // it reads only the first number
				port[0] = max(hint.LowerBound, (hint.LowerBound+hint.UpperBound)/2)
				if hint.HintDescriptor&ladspa.HintSampleRate != 0 {
					port[0] *= rate
				}
			}
			check(instance.ConnectPort(cabi.ULong(p), port))
		}
		check(instance.Activate())
		check(instance.Run(frames))
		fmt.Printf("%s: output %08x\n", plugin.Label(), crc32.ChecksumIEEE(cabi.Bytes(ports)))
		check(instance.Cleanup())
	}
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
