// Package raknet4 is generated from an example schema, which has ranges of tags and messages within frames.
package raknet4

//go:generate go run ../../internal/cmd/wiregen
