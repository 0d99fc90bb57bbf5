// Command bento-jms is Bento with the jms input and output, and with Bento's io and pure components.
package main

import (
	"context"
	"fmt"
	"os"

	_ "github.com/warpstreamlabs/bento/public/components/io"
	_ "github.com/warpstreamlabs/bento/public/components/pure"
	"github.com/warpstreamlabs/bento/public/service"

	"github.com/jms-connector/jms-connector/hosts/bento"
	"github.com/jms-connector/jms-connector/plugin/client"
)

func main() {
	ctx := context.Background()
	options := client.Options{Path: os.Getenv("JMS_PLUGIN"), SHA256: os.Getenv("JMS_PLUGIN_SHA256")}
	if err := bento.Register(ctx, service.GlobalEnvironment(), options); err != nil {
		fmt.Fprintln(os.Stderr, "bento-jms:", err)
		os.Exit(1)
	}
	service.RunCLI(ctx, service.CLIOptSetBinaryName("bento-jms"))
}
