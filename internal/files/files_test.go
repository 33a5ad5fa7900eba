package files

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestReadTextFollowsAByteOrderMark(t *testing.T) {
	for _, saved := range []string{"é=1", "\xef\xbb\xbfé=1", "\xff\xfe\xe9\x00=\x001\x00", "\xfe\xff\x00\xe9\x00=\x001"} {
		if text, err := ReadText(strings.NewReader(saved), 100); string(text) != "é=1" || err != nil {
			t.Errorf("ReadText(%q) = %q, %v", saved, text, err)
		}
	}
}

func TestReadTextStopsAtTheLimit(t *testing.T) {
	input := strings.NewReader(strings.Repeat("x", 9000))
	if _, err := ReadText(input, 1024); err == nil || !strings.Contains(err.Error(), "1 KiB") {
		t.Errorf("got %v, want the limit named", err)
	}
	if input.Len() < 7000 {
		t.Errorf("read on until %d bytes were left", input.Len())
	}
}

func TestWriteReplacesAFileWithAPrivateOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o644), Write(path, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path); string(data) != "new" {
		t.Errorf("the file holds %q", data)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestFailedReplaceLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("disk full")
	err := Replace(path, func(f *os.File) error {
		_, _ = f.WriteString("half")
		return failure
	})
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, failure) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("got %v, contents %q and %d files", err, data, len(entries))
	}
	if err := Write(dir, nil); err == nil || !strings.Contains(err.Error(), "name a file") {
		t.Errorf("writing over a folder gave %v", err)
	}
}

func TestCreatePrivateKeepsEveryEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path, sameTime := filepath.Join(dir, "traffic.pcapng"), time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, text := range []string{"first", "second", "", "third"} {
		f, _, err := CreatePrivate(path)
		if err != nil {
			t.Fatal(err)
		}
		_, err = f.WriteString(text)
		if err := errors.Join(err, f.Close(), os.Chtimes(path, sameTime, sameTime)); err != nil {
			t.Fatal(err)
		}
	}
	got := make(map[string]string)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		got[entry.Name()] = string(text)
	}
	want := map[string]string{
		"traffic-20200102-030405.000.pcapng": "first", "traffic-20200102-030405.001.pcapng": "second", "traffic.pcapng": "third",
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v", got)
	}
}
