package golang

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A directLayout is a message that can be coded without a reader or a writer: a
// flat start, and then perhaps a short tail of flags and whole numbers.
type directLayout struct{ flat, packed schema.Block }

// direct returns nil for a message that is not of that kind.
func direct(m *schema.Message) *directLayout {
	if len(m.Routes) > 1 {
		return nil
	}
	layout, n := m.Layout(m.Routes[0].Steps), 0
	for n < len(layout) && (literalOf(layout[n]) != "" || flatBlock(layout[n:n+1])) {
		n++
	}
	d := &directLayout{layout[:n], layout[n:]}
	if len(d.packed) > 0 && hasText(d.flat) || mostPacked(d.packed) > wire.MaxUnpacked*8 {
		return nil
	}
	return d
}

const unpackable = wire.MaxUnpacked*8 + 1

// mostPacked returns the most bits that a block takes, or at least unpackable.
func mostPacked(block schema.Block) (bits int) {
	for _, stmt := range block {
		field, ok := stmt.(*schema.Field)
		if !ok || field.Omissible || field.Recall != nil || field.Inflated != 0 || field.Sizes != nil || bits >= unpackable {
			return unpackable
		}
		if bits += mostPackedValue(field.Type); field.Default != nil {
			bits++
		}
	}
	return bits
}

func mostPackedValue(t schema.Type) int {
	switch t := t.(type) {
	case *schema.Bool, *schema.Float:
		return int(schema.MinBits(t))
	case *schema.Optional:
		return 1 + mostPackedValue(t.Elem)
	case *schema.StructRef:
		return mostPacked(t.Struct.Body)
	}
	if base := schema.IntOf(t); base != nil && machineInt(base) != "" {
		return base.Bits
	}
	return unpackable
}

func (f *function) unpackBlock(block schema.Block, owner string) {
	for _, field := range block.Fields() {
		x := owner + "." + f.exported(field.Name)
		if field.Default == nil {
			f.unpack(x, field.Type)
			continue
		}
		f.line("if bits.Bit() {")
		if f.unpack(x, field.Type); !isZero(field.Default) {
			f.line("} else {\n%s = %s", x, f.value(field.Type, field.Default))
		}
		f.line("}")
	}
}

func (f *function) unpack(x string, t schema.Type) {
	switch t := t.(type) {
	case *schema.StructRef:
		f.unpackBlock(t.Struct.Body, x)
	case *schema.Optional:
		f.line("if %[1]s.Present = bits.Bit(); %[1]s.Present {", x)
		f.unpack(x+".Value", t.Elem)
		f.line("}")
	default:
		if word := wordOf(t); word.Bits == 1 {
			f.line("%s = bits.Bit()", x)
		} else {
			f.line("%s = %s", x, f.fromWord(fmt.Sprintf("bits.%s()", machineInt(word)), t))
		}
	}
}

func (f *function) packBlock(block schema.Block, owner string) {
	for _, field := range block.Fields() {
		x := owner + "." + f.exported(field.Name)
		if field.Default == nil {
			f.pack(x, field.Type)
			continue
		}
		f.line("if bits = bits.Bit(%[1]s); %[1]s {", x+" != "+grouped(f.value(field.Type, field.Default), "{"))
		f.pack(x, field.Type)
		f.line("}")
	}
}

func (f *function) pack(x string, t schema.Type) {
	switch t := t.(type) {
	case *schema.StructRef:
		f.packBlock(t.Struct.Body, x)
	case *schema.Optional:
		f.line("if bits = bits.Bit(%[1]s.Present); %[1]s.Present {", x)
		f.pack(x+".Value", t.Elem)
		f.line("}")
	default:
		if word := wordOf(t); word.Bits == 1 {
			f.line("bits = bits.Bit(%s)", x)
		} else {
			f.line("bits = bits.%s(%s)", machineInt(word), f.toWord(place{x, f.goType(t)}, t))
		}
	}
}

// wordOf returns the integer in which a number or a truth is stored.
func wordOf(t schema.Type) *schema.Int {
	switch t := t.(type) {
	case *schema.Bool:
		return &schema.Int{Bits: t.Bits}
	case *schema.Float:
		return &schema.Int{Bits: t.Bits, Little: t.Little}
	}
	return schema.IntOf(t)
}

// fromWord turns the expression for an unsigned word into one for its value.
func (f *function) fromWord(word string, t schema.Type) string {
	switch t := t.(type) {
	case *schema.Bool:
		return word + " != 0"
	case *schema.Float:
		return f.from("math", fmt.Sprintf("Float%dfrombits(%s)", t.Bits, word))
	}
	return convert(word, fmt.Sprintf("uint%d", wordOf(t).Bits), f.goType(t))
}

// toWord is the reverse of fromWord.
func (f *function) toWord(v place, t schema.Type) string {
	switch t := t.(type) {
	case *schema.Bool:
		return "wire.BoolByte(" + v.expr + ")"
	case *schema.Float:
		return f.from("math", fmt.Sprintf("Float%dbits(%s)", t.Bits, v.expr))
	}
	return convert(v.expr, v.goType, fmt.Sprintf("uint%d", wordOf(t).Bits))
}
