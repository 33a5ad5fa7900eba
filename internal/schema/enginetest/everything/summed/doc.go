// Package summed is generated from checksums and unusual tags. It exists to be compiled and tested.
package summed

//go:generate go run ../../../../cmd/wiregen
