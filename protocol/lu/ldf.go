package lu

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// FormatLDF returns the text of the entries, in their order. The form has no
// escapes, so a line break anywhere, or an equals sign in a key, is an error.
func FormatLDF(entries ...LDFEntry) (LDFText, error) {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		line, err := entry.line()
		if err != nil {
			return LDFText{}, fmt.Errorf("LDF entry %d: %w: %w", i+1, wire.ErrMalformed, err)
		}
		lines[i] = line
	}
	return LDFText{Text: strings.Join(lines, "\n")}, nil
}

// Entries parses the text, and passes over empty lines. A key may come twice.
func (m LDFText) Entries() ([]LDFEntry, error) {
	var entries []LDFEntry
	number := 0
	for line := range strings.SplitSeq(m.Text, "\n") {
		number++
		if line == "" {
			continue
		}
		entry, err := parseLDFLine(line)
		if err != nil {
			return nil, fmt.Errorf("LDF line %d: %w: %w", number, wire.ErrMalformed, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Value returns the field that the entry's type selects, or nil if that type is
// not known.
func (m LDFEntry) Value() any {
	switch m.Type {
	case LDFTypeText, LDFTypeByteText:
		return m.Text
	case LDFTypeInt32:
		return m.Int32
	case LDFTypeFloat32:
		return m.Float32
	case LDFTypeFloat64:
		return m.Float64
	case LDFTypeUint32:
		return m.Uint32
	case LDFTypeBool:
		return m.Bool
	case LDFTypeInt64:
		return m.Int64
	case LDFTypeObjectID:
		return m.ObjectID
	}
	return nil
}

func (m LDFEntry) line() (string, error) {
	var text string
	switch value := m.Value().(type) {
	case nil:
		return "", fmt.Errorf("there is no type %d", m.Type)
	case bool:
		text = strconv.Itoa(int(wire.BoolByte(value)))
	case float32:
		text = strconv.FormatFloat(float64(value), 'f', -1, 32)
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	default:
		text = fmt.Sprint(value)
	}
	switch {
	case strings.ContainsAny(m.Key, "=\n"):
		return "", errors.New("the key holds an equals sign or a line break")
	case strings.Contains(text, "\n"):
		return "", errors.New("the value holds a line break")
	}
	return fmt.Sprintf("%s=%d:%s", m.Key, m.Type, text), nil
}

// parseLDFLine's errors quote nothing of the line, which is a peer's and may be huge.
func parseLDFLine(line string) (LDFEntry, error) {
	key, rest, _ := strings.Cut(line, "=")
	digits, text, complete := strings.Cut(rest, ":")
	number, err := strconv.ParseUint(digits, 10, 8)
	if !complete || err != nil {
		return LDFEntry{}, errors.New("expected key=type:value")
	}

	entry := LDFEntry{Key: key, Type: LDFType(number)}
	switch entry.Type {
	case LDFTypeText, LDFTypeByteText:
		entry.Text = text
	case LDFTypeInt32:
		entry.Int32, err = narrow[int32](strconv.ParseInt(text, 10, 32))
	case LDFTypeFloat32:
		entry.Float32, err = narrow[float32](strconv.ParseFloat(text, 32))
	case LDFTypeFloat64:
		entry.Float64, err = strconv.ParseFloat(text, 64)
	case LDFTypeUint32:
		entry.Uint32, err = narrow[uint32](strconv.ParseUint(text, 10, 32))
	case LDFTypeBool:
		entry.Bool, err = strconv.ParseBool(text)
	case LDFTypeInt64:
		entry.Int64, err = strconv.ParseInt(text, 10, 64)
	case LDFTypeObjectID:
		entry.ObjectID, err = narrow[ObjectID](strconv.ParseUint(text, 10, 64))
	default:
		return LDFEntry{}, fmt.Errorf("there is no type %d", number)
	}
	if err != nil {
		return LDFEntry{}, fmt.Errorf("the value is no %s", entry.Type)
	}
	return entry, nil
}

// narrow converts what strconv has parsed, and has checked to fit.
func narrow[To int32 | uint32 | float32 | ObjectID, From int64 | uint64 | float64](v From, err error) (To, error) {
	return To(v), err
}
