package golang

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// This file prints the tail of a [plan.Direct], whose words may start at any bit.

func (f *function) unpack(words []plan.Word) {
	for _, w := range words {
		switch x, t := f.at(w.Place).expr, w.Place.Type; {
		case w.Default != nil:
			f.line("if bits.Bit() {")
			f.unpack(w.Parts)
			f.orDefault(w.Place, w.Default)
		case w.Optional:
			f.line("if %[1]s.Present = bits.Bit(); %[1]s.Present {", x)
			f.unpack(w.Parts)
			f.line("}")
		case plan.WordOf(t).Bits == 1:
			f.line("%s = bits.Bit()", x)
		default:
			f.line("%s = %s", x, f.fromWord(fmt.Sprintf("bits.%s()", machineInt(plan.WordOf(t))), t))
		}
	}
}

func (f *function) pack(words []plan.Word) {
	packIf := func(test string, parts []plan.Word) {
		f.line("if bits = bits.Bit(%[1]s); %[1]s {", test)
		f.pack(parts)
		f.line("}")
	}
	for _, w := range words {
		switch v, t := f.at(w.Place), w.Place.Type; {
		case w.Default != nil:
			packIf(v.expr+" != "+grouped(f.value(t, w.Default), "{"), w.Parts)
		case w.Optional:
			packIf(v.expr+".Present", w.Parts)
		case plan.WordOf(t).Bits == 1:
			f.line("bits = bits.Bit(%s)", v.expr)
		default:
			f.line("bits = bits.%s(%s)", machineInt(plan.WordOf(t)), f.toWord(v, t))
		}
	}
}

// fromWord turns the expression for an unsigned word into one for its value.
func (f *function) fromWord(word string, t schema.Type) string {
	switch t := t.(type) {
	case *schema.Bool:
		return word + " != 0"
	case *schema.Float:
		return f.from("math", fmt.Sprintf("Float%dfrombits(%s)", t.Bits, word))
	default:
		return convert(word, fmt.Sprintf("uint%d", plan.WordOf(t).Bits), f.goType(t))
	}
}

// toWord is the reverse of fromWord.
func (f *function) toWord(v place, t schema.Type) string {
	switch t := t.(type) {
	case *schema.Bool:
		return "wire.BoolByte(" + v.expr + ")"
	case *schema.Float:
		return f.from("math", fmt.Sprintf("Float%dbits(%s)", t.Bits, v.expr))
	default:
		return convert(v.expr, v.goType, fmt.Sprintf("uint%d", plan.WordOf(t).Bits))
	}
}
