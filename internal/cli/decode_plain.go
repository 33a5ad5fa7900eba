package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
)

// A plainInput is where the bytes of plain messages come from.
type plainInput struct{ hex, hexFile, rawFile string }

// given returns how many of its flags are.
func (plainInput) given(cmd *cobra.Command) (n int) {
	for _, flag := range []string{"hex", "hex-file", "raw"} {
		if cmd.Flags().Changed(flag) {
			n++
		}
	}
	return n
}

func (in plainInput) read(cmd *cobra.Command) ([]byte, error) {
	switch changed := cmd.Flags().Changed; {
	case changed("raw"):
		return readInput(cmd, in.rawFile, readRaw)
	case changed("hex-file"):
		return readInput(cmd, in.hexFile, readHex)
	case in.hex == "-":
		return readInput(cmd, "-", readHex)
	}
	data, err := hexdump.Parse(in.hex)
	if err != nil {
		return nil, fmt.Errorf("--hex, %w", err)
	}
	return data, nil
}

func readInput(cmd *cobra.Command, path string, read func(io.Reader) ([]byte, error)) ([]byte, error) {
	in, err := openInput(cmd, path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	data, err := read(in)
	return data, in.blame(err)
}

func readRaw(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, hexdump.MaxBytes+1))
	if len(data) > hexdump.MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", hexdump.MaxBytes>>20)
	}
	return data, err
}

func readHex(r io.Reader) ([]byte, error) {
	text, err := files.ReadText(r, hexdump.MaxBytes)
	if err != nil {
		return nil, err
	}
	return hexdump.Parse(string(text))
}
