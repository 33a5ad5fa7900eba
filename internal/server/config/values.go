package config

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

// Port returns a flag value for a port number. Port 0 is any that is free.
func Port(p *int) pflag.Value { return Int(p, 0, math.MaxUint16) }

// Int returns a flag value that keeps *p from least to most.
func Int(p *int, least, most int) pflag.Value {
	return &bounded[int]{p, least, most, "number", strconv.Atoi}
}

// Duration returns a flag value that keeps *p from least to most.
func Duration(p *time.Duration, least, most time.Duration) pflag.Value {
	return &bounded[time.Duration]{p, least, most, "duration", time.ParseDuration}
}

type bounded[T cmp.Ordered] struct {
	value       *T
	least, most T
	kind        string
	parse       func(string) (T, error)
}

func (b *bounded[T]) Type() string   { return b.kind }
func (b *bounded[T]) String() string { return fmt.Sprint(*b.value) }

func (b *bounded[T]) Set(text string) error {
	value, err := b.parse(text)
	if err != nil || value < b.least || value > b.most {
		return fmt.Errorf("give a %s from %v to %v, such as %v", b.kind, b.least, b.most, *b.value)
	}
	*b.value = value
	return nil
}
