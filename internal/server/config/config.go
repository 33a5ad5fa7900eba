// Package config sets flags from a TOML file. A setting is thus declared once,
// as a flag, and is checked in the same way wherever its value comes from.
package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/files"
)

// FileName is the file that is looked for in the data folder.
const FileName = "retrowire.toml"

const maxFileSize = 64 << 10

// Load applies the file at path to those of the flags that the command line has
// not set. The key of --zhelper-port is port in the table [zhelper].
func Load(path string, flags *pflag.FlagSet) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read the config file %s: %w", path, files.Cause(err))
	}
	defer func() { _ = f.Close() }()
	if err := apply(f, path, flags); err != nil {
		return fmt.Errorf("config file %s: %w", path, files.Cause(err))
	}
	return nil
}

func apply(r io.Reader, path string, flags *pflag.FlagSet) error {
	text, err := files.ReadText(r, maxFileSize)
	if err != nil {
		return err
	}
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		return explainSyntax(err, string(text))
	}

	keyOf := make(map[*pflag.Flag]string)
	for _, s := range flatten("", document) {
		flag := flags.Lookup(flagName(s.key))
		if flag == nil {
			return unknownKey(s.key, flags)
		}
		if first, twice := keyOf[flag]; twice {
			return fmt.Errorf("%q and %q are the same setting; remove one", first, s.key)
		}
		keyOf[flag] = s.key
		if flag.Changed {
			continue
		}
		if err := set(flag, s.value); err != nil {
			return fmt.Errorf("%q: %w", s.key, err)
		}
		origin := fmt.Sprintf("%q in %s", s.key, path)
		_ = flags.SetAnnotation(flag.Name, originAnnotation, []string{origin}) // The flag exists.
	}
	return nil
}

// originAnnotation is on each flag that a config file has set, and says by which key.
const originAnnotation = "config origin"

var flagInText = regexp.MustCompile(`--[a-z0-9-]+`)

// Attribute rewords an error that names flags. Each flag whose value came from the config file is
// called by its key and that file, since that is where the operator must mend it.
func Attribute(err error, flags *pflag.FlagSet) error {
	if err == nil {
		return nil
	}
	text := flagInText.ReplaceAllStringFunc(err.Error(), func(name string) string {
		if flag := flags.Lookup(name[2:]); flag != nil && flag.Annotations[originAnnotation] != nil {
			return flag.Annotations[originAnnotation][0]
		}
		return name
	})
	if text == err.Error() {
		return err
	}
	return errors.New(text)
}

const windowsPathAdvice = `put a Windows path in single quotes ('C:\Games')`

func explainSyntax(err error, text string) error {
	mistake := files.TOMLSyntax(err, text)
	if mistake.Line == 0 {
		return errors.New(mistake.Cause)
	}
	advice := `write key = value, with text and durations in quotes ("25ms")`
	if strings.Contains(mistake.LineText, `\`) {
		advice = windowsPathAdvice
	}
	return fmt.Errorf("line %d, column %d: %s; %s", mistake.Line, mistake.Column, mistake.Cause, advice)
}

type setting struct {
	key   string // with its tables, as in "zhelper.port"
	value any
}

func flatten(prefix string, table map[string]any) []setting {
	var settings []setting
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if inner, ok := table[key].(map[string]any); ok {
			settings = append(settings, flatten(prefix+key+".", inner)...)
		} else {
			settings = append(settings, setting{prefix + key, table[key]})
		}
	}
	return settings
}

var dashes = strings.NewReplacer(".", "-", "_", "-")

func flagName(key string) string { return dashes.Replace(strings.ToLower(key)) }

func set(flag *pflag.Flag, value any) error {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	} else if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable {
		return errors.New("give one value, not a list")
	}
	for _, value := range values {
		text := fmt.Sprint(value)
		if isPath(flag) && strings.ContainsFunc(text, unicode.IsControl) {
			return errors.New(`in double quotes a backslash begins an escape, such as \n for a new line; ` +
				windowsPathAdvice)
		}
		err := flag.Value.Set(text)
		if err != nil && flag.Value.Type() == "bool" {
			return errors.New("give true or false")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isPath goes by what the help calls the flag's value.
func isPath(flag *pflag.Flag) bool {
	kind, _ := pflag.UnquoteUsage(flag)
	return slices.Contains([]string{"file", "folder", "dir"}, strings.ToLower(kind))
}

func unknownKey(key string, flags *pflag.FlagSet) error {
	_, leaf, inTable := strings.Cut(key, ".")
	if inTable && flags.Lookup(flagName(leaf)) != nil {
		return fmt.Errorf("unknown key %q; move %q above the first [table]", key, leaf)
	}

	name, nearest, typos := flagName(key), "", 3
	flags.VisitAll(func(flag *pflag.Flag) {
		if strings.HasSuffix(flag.Name, "-"+name) { // Its table is missing.
			nearest, typos, inTable = flag.Name, 0, true
		} else if distance := levenshtein.Distance(name, flag.Name, nil); distance < typos {
			nearest, typos = flag.Name, distance
		}
	})
	if nearest == "" {
		return fmt.Errorf("unknown key %q; the keys are the settings in 'retrowire serve --help-all'", key)
	}
	if inTable {
		nearest = strings.Replace(nearest, "-", ".", 1)
	}
	return fmt.Errorf("unknown key %q; did you mean %q?", key, strings.ReplaceAll(nearest, "-", "_"))
}
