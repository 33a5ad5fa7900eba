// Package battlenet is generated from an example schema, which has a prelude and checksums.
package battlenet

//go:generate go run ../../internal/cmd/wiregen
