// Package everything is generated from a schema that uses every construct of the
// language. It exists to be compiled and tested.
package everything

//go:generate go run ../../../cmd/wiregen
