// Package cdclienttest writes small game databases for tests.
package cdclienttest

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/wire"
)

// Folder returns a client's folder whose database has the tables. The order of rows
// holds only among those with the same first column.
func Folder(t testing.TB, tables cdclient.Tables) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "res"), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(filepath.Join(dir, "res", "cdclient.fdb"), Encode(Untyped(tables)), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// A Table is any table. A value is nil, or of the kind int32, int64, float32, bool or
// string, or a pointer to one.
type Table struct {
	Name    string
	Columns []string
	Rows    [][]any
}

// Untyped returns the tables in a form that a test can change at will.
func Untyped(tables cdclient.Tables) (all []Table) {
	for field, rows := range reflect.ValueOf(tables).Fields() {
		table := Table{Name: field.Name, Rows: make([][]any, rows.Len())}
		for column := range field.Type.Elem().Fields() {
			name, _, _ := strings.Cut(column.Tag.Get("fdb"), ",")
			table.Columns = append(table.Columns, name)
			for i := range table.Rows {
				table.Rows[i] = append(table.Rows[i], rows.Index(i).FieldByIndex(column.Index).Interface())
			}
		}
		all = append(all, table)
	}
	return all
}

const (
	nowhere = math.MaxUint32
	buckets = 4 // so few that small tables have both chains and empty buckets
)

// Encode returns an FDB file.
func Encode(tables []Table) []byte {
	f := make(file, 8)
	var pairs []uint32
	for _, table := range tables {
		pairs = append(pairs, f.heading(table), f.body(table))
	}
	list := f.words(pairs...)
	binary.LittleEndian.PutUint32(f, uint32(len(tables)))
	binary.LittleEndian.PutUint32(f[4:], list)
	return f
}

// A file grows at its end. Its methods return the offset of what they add.
type file []byte

func (f *file) words(words ...uint32) uint32 {
	at := len(*f)
	for _, word := range words {
		*f = binary.LittleEndian.AppendUint32(*f, word)
	}
	return uint32(at)
}

func (f *file) text(text string) uint32 {
	at := len(*f)
	data, err := wire.Latin1.Append(*f, text)
	if err != nil {
		panic(err)
	}
	*f = append(data, make([]byte, 4-len(data)%4)...)
	return uint32(at)
}

func (f *file) heading(table Table) uint32 {
	var pairs []uint32
	for i, name := range table.Columns {
		var kind uint32
		for _, row := range table.Rows {
			if i < len(row) {
				k, _ := new(file).cell(row[i])
				kind = max(kind, k)
			}
		}
		pairs = append(pairs, kind, f.text(name))
	}
	return f.words(uint32(len(table.Columns)), f.text(table.Name), f.words(pairs...))
}

func (f *file) body(table Table) uint32 {
	heads := slices.Repeat([]uint32{nowhere}, buckets)
	for _, row := range slices.Backward(table.Rows) {
		var pairs []uint32
		for _, value := range row {
			kind, word := f.cell(value)
			pairs = append(pairs, kind, word)
		}
		head := &heads[pairs[1]%buckets]
		*head = f.words(f.words(uint32(len(row)), f.words(pairs...)), *head)
	}
	// The converter of lcdr/utils looks for the buckets right after their pointer.
	body := f.words(buckets, uint32(len(*f)+8))
	f.words(heads...)
	return body
}

func (f *file) cell(value any) (kind, word uint32) {
	switch v := reflect.Indirect(reflect.ValueOf(value)); v.Kind() {
	case reflect.Invalid:
		return 0, 0
	case reflect.Int32:
		return 1, uint32(v.Int())
	case reflect.Float32:
		return 3, math.Float32bits(float32(v.Float()))
	case reflect.String:
		return 4, f.text(v.String())
	case reflect.Bool:
		return 5, uint32(wire.BoolByte(v.Bool()))
	case reflect.Int64:
		return 6, f.words(uint32(v.Int()), uint32(v.Int()>>32))
	}
	panic(fmt.Sprintf("an FDB file cannot hold a %T", value))
}
