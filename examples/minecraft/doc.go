// Package minecraft is generated from an example schema, which has states and compression.
package minecraft

//go:generate go run ../../internal/cmd/wiregen
