// Lv2 plays a note and a sawtooth into each plugin of an LV2 library. After the library come its ports.
package main

import (
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"path/filepath"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"
	lv2 "example.com/lv2/lv2api"
	"example.com/lv2/lv2host"
)

const frames, room, ext = 1024, 1 << 17, "http://lv2plug.in/ns/ext/"

type features struct{}

func (features) Map(uri string) lv2.Urid              { return lv2.Urid(crc32.ChecksumIEEE([]byte(uri))) }
func (features) ScheduleWork([]byte) lv2.WorkerStatus { return lv2.WorkerErrNoSpace }

func main() {
	host, f := must(lv2host.NewHost(bind.Config[struct{}]{})), features{}
	library := must(lv2host.Open(host, os.Args[1], nil))
	urids, worker := must(lv2host.ServeUridMap(host, f)), must(lv2host.ServeWorkerSchedule(host, f))
	saw := make([]float32, frames)
	for i := range saw {
		saw[i] = float32(i%64)/32 - 1
	}
	note := []lv2.Urid{32, f.Map(ext + "atom#Sequence"), 0, 0, 0, 0, 3, f.Map(ext + "midi#MidiEvent"), 0x643c90}
	start := map[string][]byte{"in": cabi.Bytes(saw), "events-in": cabi.Bytes(note), "events-out": cabi.Bytes([]uint32{room - 8})}
	for plugin, err := range library.Entries.EachDescriptor(library.Link) {
		offered := []*lv2.Feature{lv2.UridMapFeature(urids), lv2.WorkerScheduleFeature(worker)}
		instance := must(must(plugin, err).Instantiate(48000, filepath.Dir(os.Args[1])+"/", offered))
		ports := make([]byte, len(os.Args[2:])*room)
		for p, kind := range os.Args[2:] {
			copy(ports[p*room:], start[kind])
			check(instance.ConnectPort(uint32(p), ports[p*room:][:room]))
		}
		check(instance.Activate())
		check(instance.Run(frames))
		fmt.Printf("%s: output %08x\n", plugin.URI(), crc32.ChecksumIEEE(ports))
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
