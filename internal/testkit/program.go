package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of an outside program. The test is skipped if the
// program is not on PATH, or fails under CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not on PATH", name)
	}
	return path
}

// Missing ends a test that lacks something from outside the repository: with
// a skip, or with a failure under CI, where a skip would pass unnoticed.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("CI") != "" {
		t.Fatalf("%s (required because CI is set)", reason)
	}
	t.Skip(reason)
}
