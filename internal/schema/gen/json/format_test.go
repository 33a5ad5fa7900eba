package json

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
)

func readDoc(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(gentest.Root, "docs", "library", name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func unmarshal(t *testing.T, text []byte) any {
	t.Helper()
	v, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// vocabulary adds the keys and the fixed strings that a JSON Schema allows.
func vocabulary(words map[string]bool, node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			vocabulary(words, item)
		}
	case map[string]any:
		properties, _ := node["properties"].(map[string]any)
		for key := range properties {
			words[key] = true
		}
		choices, _ := node["enum"].([]any)
		for _, choice := range append(choices, node["const"]) {
			if word, ok := choice.(string); ok {
				words[word] = true
			}
		}
		for _, child := range node {
			vocabulary(words, child)
		}
	}
}

// The JSON Schema allows no key that it does not name, so this also finds those that it lacks.
func TestDescriptionsFollowTheirJSONSchemaAndPage(t *testing.T) {
	const name = "description.schema.json"
	format, compiler := unmarshal(t, readDoc(t, name)), jsonschema.NewCompiler()
	if err := compiler.AddResource(name, format); err != nil {
		t.Fatal(err)
	}
	validator := compiler.MustCompile(name)

	var all strings.Builder
	for _, codec := range append(gentest.Codecs(t), gentest.Load(t, "testdata/rare.wire")) {
		text, err := Generate(codec.Protocol)
		if err == nil {
			err = validator.Validate(unmarshal(t, text))
		}
		if err != nil {
			t.Errorf("%s: %.2000v", codec.Protocol.Name, err)
		}
		all.Write(text)
	}

	words, page := map[string]bool{}, string(readDoc(t, "description.md"))
	vocabulary(words, format)
	for word := range words {
		if !strings.Contains(page, "`"+word+"`") {
			t.Errorf("description.md does not have %q", word)
		}
		if !strings.Contains(all.String(), `"`+word+`"`) {
			t.Errorf("no schema's description has %q", word)
		}
	}
}
