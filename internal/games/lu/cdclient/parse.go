package cdclient

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Parse reads the tables from a file's bytes. It walks the other tables too, so that
// damage is found wherever it is.
func Parse(data []byte) (Tables, error) {
	var tables Tables
	missing := make(map[string]reflect.Value)
	for field, rows := range reflect.ValueOf(&tables).Elem().Fields() {
		missing[field.Name] = rows
	}

	f := newFDB(data)
	pairs := f.list(0, 2)
	for i := 0; i < pairs.len(); i += 2 {
		name, columns := f.heading(pairs.at(i))
		if f.err != nil {
			break
		}
		use := func([]cell) error { return nil }
		if rows, wanted := missing[name]; wanted {
			use, f.err = appender(rows, columns)
			delete(missing, name)
		}
		f.eachRow(pairs.at(i+1), use)
		if f.err != nil {
			return Tables{}, fmt.Errorf("table %.64q: %w", name, f.err)
		}
	}
	for field := range reflect.TypeFor[Tables]().Fields() {
		if field.Tag.Get("fdb") == ",optional" {
			delete(missing, field.Name)
		}
	}
	if f.err != nil {
		return Tables{}, f.err
	} else if len(missing) > 0 {
		return Tables{}, fmt.Errorf("there is no table %s", strings.Join(slices.Sorted(maps.Keys(missing)), ", no "))
	}
	return tables, nil
}

// appender returns a function that adds a row with those columns to a slice of structs.
func appender(rows reflect.Value, columns []string) (func([]cell) error, error) {
	var sources []int // each field's column, or -1
	for field := range rows.Type().Elem().Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("fdb"), ",optional")
		source := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
		if source < 0 && !optional {
			return nil, fmt.Errorf("there is no column %s", name)
		}
		sources = append(sources, source)
	}
	return func(cells []cell) error {
		number := rows.Len() + 1
		if len(cells) != len(columns) {
			return fmt.Errorf("row %d has %d values for %d columns", number, len(cells), len(columns))
		}
		rows.Grow(1)
		rows.SetLen(number)
		for i, source := range sources {
			if source < 0 {
				continue
			} else if err := cells[source].store(rows.Index(number - 1).Field(i)); err != nil {
				return fmt.Errorf("row %d, column %s: %w", number, columns[source], err)
			}
		}
		return nil
	}, nil
}

// store sets a field, if that can hold the cell's value.
func (c cell) store(field reflect.Value) error {
	switch isText := c.kind == kindText || c.kind == kindLongText; {
	case c.kind == kindNull:
	case field.Kind() == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return c.store(field.Elem())
	case isText && field.Kind() == reflect.String:
		field.SetString(latin1(c.text))
	case isText:
		return errors.New("expected a number, found text")
	case field.Kind() == reflect.String:
		return errors.New("expected text, found a number")
	case field.CanFloat():
		value := float64(c.float) + float64(c.integer) // One of them is 0.
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("expected a number, found %v", value)
		}
		field.SetFloat(value)
	case c.kind == kindFloat:
		return fmt.Errorf("expected an integer, found the float %v", c.float)
	case field.Kind() == reflect.Bool:
		field.SetBool(c.integer != 0)
	case field.OverflowInt(c.integer):
		return fmt.Errorf("%d is out of range", c.integer)
	default:
		field.SetInt(c.integer)
	}
	return nil
}
