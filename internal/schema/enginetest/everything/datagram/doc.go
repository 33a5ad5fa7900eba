// Package datagram is generated from the constructs that package everything's
// framing rules out. It exists to be compiled and tested.
package datagram

//go:generate go run ../../../../cmd/wiregen
