package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// outsidePath finds test data that is not part of the repository.
func outsidePath(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("SORREL_OUTSIDE_TESTS")
	if dir == "" {
		testkit.Missing(t, "SORREL_OUTSIDE_TESTS does not name a directory that holds %s", name)
	}
	return filepath.Join(dir, name)
}

// TestOutsideCases runs cases/*.txt on both servers and compares the replies.
func TestOutsideCases(t *testing.T) {
	dir := outsidePath(t, "cases")
	redis, subject := startRedis(t), startSubject(t, "auto")
	theirs, ours := declarationsOf(t, redis), declarationsOf(t, subject)
	eachScript(t, dir, func(t *testing.T, path string, s *script) {
		tally := tally{declared: ours}
		for _, c := range s.cases {
			// A command that Redis lacks too is there to be refused.
			real := slices.DeleteFunc(c.commands(), func(w words) bool {
				_, lacking := theirs.lacks(w)
				return lacking
			})
			tally.run(t, c.name, real, func(t *testing.T) {
				for _, p := range protocols {
					servers := pair{redis: dialAlone(t, redis, p), subject: dialAlone(t, subject, p)}
					for i, s := range stepsOf(c.commands()) {
						exchanges, err := servers.run([]step{s})
						if err != nil {
							t.Fatal(err)
						}
						if x := &exchanges[0]; !x.agrees() {
							t.Errorf("%s:%d: %v: %v", path, c.lines[i].number, p, x)
						}
					}
				}
			})
		}
		tally.log(t)
	})
}

// A tally runs the cases whose commands all exist, and lists the others.
type tally struct {
	declared       declarations
	passed, failed int
	pending        []string
}

func (y *tally) run(t *testing.T, name string, commands []words, test func(*testing.T)) {
	var missing []string
	for _, w := range commands {
		if name, lacking := y.declared.lacks(w); lacking && !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	switch {
	case len(missing) > 0:
		y.pending = append(y.pending, name+" (needs "+strings.Join(missing, ", ")+")")
	case t.Run(name, test):
		y.passed++
	default:
		y.failed++
	}
}

func (y *tally) log(t *testing.T) {
	t.Helper()
	if testing.Verbose() && len(y.pending) > 0 {
		t.Logf("pending:\n%s", strings.Join(y.pending, "\n"))
	}
	t.Logf("%d passed, %d failed, %d pending", y.passed, y.failed, len(y.pending))
}
