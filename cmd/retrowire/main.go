// Retrowire speaks, hosts and inspects the network protocols of legacy games.
package main

import (
	"os"

	"github.com/retrowire/retrowire/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
