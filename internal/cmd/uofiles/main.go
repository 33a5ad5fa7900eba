// Command uofiles writes a made-up installation of Ultima Online into a new folder,
// for trying the shard with ClassicUO where the game's own files are not at hand.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest/install"
)

func main() {
	old := flag.Bool("old", false, "write the tile data for clients before 7.0.9.0")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: uofiles [-old] DIR")
	}
	flagsSize := 8
	if *old {
		flagsSize = 4
	}
	// Mkdir refuses a folder that exists, so a real installation is never written over.
	if err := os.Mkdir(flag.Arg(0), 0o750); err != nil {
		log.Fatal(err)
	}
	if err := install.Write(flag.Arg(0), flagsSize); err != nil {
		log.Fatal(err)
	}
}
