package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/app"
)

func TestEverySettingIsDocumentedWithItsKeyAndDefault(t *testing.T) {
	text, err := os.ReadFile("../../docs/hosting/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := make(map[string][]string) // by flag
	for line := range strings.Lines(strings.ReplaceAll(string(text), "`", "")) {
		if cells := strings.Split(line, "|"); len(cells) > 4 {
			rows[strings.TrimSpace(cells[2])] = []string{strings.TrimSpace(cells[1]), strings.TrimSpace(cells[3])}
		}
	}
	settings := pflag.NewFlagSet("", pflag.ContinueOnError)
	app.New().Flags(settings)
	settings.VisitAll(func(setting *pflag.Flag) {
		row := rows["--"+setting.Name]
		if row == nil {
			t.Errorf("no table has --%s", setting.Name)
			return
		}
		key, documented := row[0], []string{row[1]}
		if d, err := time.ParseDuration(row[1]); err == nil {
			documented = append(documented, d.String())
		}
		if strings.NewReplacer(".", "-", "_", "-").Replace(key) != setting.Name ||
			!slices.Contains(documented, strings.Trim(setting.DefValue, "[]")) {
			t.Errorf("--%s is %q by default, and its row has %q", setting.Name, setting.DefValue, row)
		}
	})
}
