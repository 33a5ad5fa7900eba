// Wiregen generates the Go code for the schema in the current folder. It is what
// go generate runs, and imports no protocol, so that it still builds when
// generated code is broken.
package main

import (
	"fmt"
	"os"

	"github.com/retrowire/retrowire/internal/gen/golang"
	"github.com/retrowire/retrowire/internal/schema"
)

func main() {
	p, err := schema.LoadFS(os.DirFS("."))
	if err == nil {
		err = golang.Write(p, p.Name, ".")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
