package main

import (
	"context"
	"errors"
	"os"
	"time"

	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/ruapi/export"
	"abikit/sdk/go/ruplugin"
)

func main() {}

func init() {
	export.Register(ruplugin.Plugin{Name: "probe", Version: "1", Needs: ruplugin.Version{Major: 1, Minor: 20}, Start: start}.New)
}

var bug = os.Getenv("BUG")

func start(host *ruplugin.Host) error {
	_, tooOld := host.DevMode()
	_, again, _ := host.StashGet("k")
	host.StashPut("k", []byte("x"))
	switch {
	case bug == "refuse", bug == "reload" && again, bug == "decline" && tooOld != nil:
		return errors.New("no")
	case bug == "throw-early":
		panic("too soon")
	}
	_, err := host.RegisterConsoleCommand("probe", func(*ruapi.CommandCtx) {
		if bug != "silent" && (bug != "newer" || tooOld == nil) {
			host.Logf("probed")
		}
		misbehave(host)
	})
	return err
}

func misbehave(host *ruplugin.Host) {
	done := make(chan bool)
	switch bug {
	case "throw":
		panic("boom")
	case "throw-aside":
		host.Go(func(context.Context) { panic("boom") })
	case "crash":
		go func() { panic("boom") }()
		time.Sleep(time.Hour)
	case "exit":
		os.Exit(0)
	case "hang":
		time.Sleep(time.Hour)
	case "flood":
		for text := make([]byte, 1<<16); ; {
			os.Stdout.Write(text)
		}
	case "off-thread":
		go func() { host.ChatAll("hi", 0); close(done) }()
		<-done
	case "name":
		host.RegisterChatCommand("no dot", func(*ruapi.CommandCtx) {})
	case "lonely":
		host.GetInterface("absent", 1)
	}
}
