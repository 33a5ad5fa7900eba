package testutil

import (
	"os"
	"os/exec"
	"testing"
)

// FindProgram returns the path of the first of these programs that is installed. Without
// any, it calls [Missing].
func FindProgram(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[len(names)-1])
	return ""
}

// Missing skips a test that needs something which is not installed. It fails the test
// instead if RETROWIRE_REQUIRE_TOOLS is set, as it is in the project's own checks.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("RETROWIRE_REQUIRE_TOOLS") != "" {
		t.Fatalf("RETROWIRE_REQUIRE_TOOLS is set, and %s is not installed", what)
	}
	t.Skipf("skipped, since %s is not installed", what)
}
