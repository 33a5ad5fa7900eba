package cli

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/retrowire/retrowire/internal/files"
)

// writeReadyFile writes a ready file, unless the path is empty, and returns what removes it.
func writeReadyFile(path string, ready map[string]string) (removeReadyFile func(), err error) {
	if path == "" {
		return func() {}, nil
	}
	data, err := json.Marshal(ready)
	if err == nil {
		err = files.Write(path, append(data, '\n'))
	}
	if err != nil {
		return nil, fmt.Errorf("--ready-file: %w", err)
	}
	return func() { _ = os.Remove(path) }, nil
}
