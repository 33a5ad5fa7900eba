// Package stream is generated from what the language can say of a stream. It exists to be compiled and tested.
package stream

//go:generate go run ../../../../cmd/wiregen
