package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/sorreltest"
)

// TestExamples runs each program twice on one server, and expects the output that its last comment shows.
func TestExamples(t *testing.T) {
	programs := t.TempDir()
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "./...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	sources, _ := filepath.Glob("*/main.go")
	if len(sources) == 0 {
		t.Fatal("there are no examples")
	}
	for _, source := range sources {
		t.Run(filepath.Dir(source), func(t *testing.T) {
			text, err := os.ReadFile(source)
			if err != nil {
				t.Fatal(err)
			}
			_, comment, _ := strings.Cut(string(text), "// Output:\n")
			want := strings.ReplaceAll(comment, "// ", "")
			server := sorreltest.Start(t)
			for range 2 {
				program := exec.Command(filepath.Join(programs, filepath.Dir(source)))
				program.Env = append(os.Environ(), "REDIS_URL=redis://"+server.Addr())
				if got, err := program.CombinedOutput(); err != nil || string(got) != want {
					t.Fatalf("%v, with\n%s\nwant\n%s", err, got, want)
				}
			}
		})
	}
}
