package conformance

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server/servertest"
)

var record = flag.Bool("record", false, "rewrite the transcripts' replies from a real Redis")

func TestTranscripts(t *testing.T) { checkTranscripts(t, "testdata", startRedis, startSubject) }

func checkTranscripts(t *testing.T, dir string, startRedis func(*testing.T) string, startSubject func(*testing.T, string) string) {
	eachScript(t, dir, func(t *testing.T, path string, s *script) {
		if *record {
			recordTranscript(t, path, s, startRedis)
			return
		}
		servertest.EachDriver(t, func(t *testing.T, driver string) {
			start := func(t *testing.T) string { return startSubject(t, driver) }
			playTranscript(t, s, start(t), start, func(t *testing.T, line *scriptLine, p protocol, x *exchange) {
				if x.want.Type == 0 {
					t.Errorf("%s:%d: no reply is recorded; run with -record", path, line.number)
				} else if !x.agrees() {
					t.Errorf("%s:%d: %v: %v", path, line.number, p, x)
				}
			})
		})
	})
}

func recordTranscript(t *testing.T, path string, s *script, startRedis func(*testing.T) string) {
	playTranscript(t, s, startRedis(t), startRedis, func(_ *testing.T, line *scriptLine, p protocol, x *exchange) {
		// A reply that its rule still accepts stays, so that recording again
		// changes nothing by chance.
		if x.agrees() {
			return
		}
		if x.want, _ = parseNotation(line.replies[resp2]); p == resp3 && x.agrees() {
			line.replies[p] = line.replies[resp2]
			return
		}
		line.replies[p] = x.got.String()
	})
	if t.Failed() {
		return
	}
	if err := os.WriteFile(path, []byte(s.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

// playTranscript runs each case in each protocol. A case that changes a setting
// gets a server of its own from start.
func playTranscript(t *testing.T, s *script, addr string, start func(*testing.T) string,
	judge func(*testing.T, *scriptLine, protocol, *exchange),
) {
	for _, c := range s.cases {
		t.Run(c.name, func(t *testing.T) {
			for _, p := range protocols {
				addr := addr
				if changesSettings(c.commands()) {
					addr = start(t)
				}
				client := dialEmptied(t, addr, p)
				began := time.Now()
				for i, step := range stepsOf(c.commands()) {
					line, x := c.lines[i], &exchange{step: step}
					var err error
					if recorded := line.replies[p]; recorded != "" {
						if x.want, err = parseNotation(recorded); err != nil {
							t.Fatalf("line %d: %v", line.number, err)
						}
					}
					step.send(client)
					client.Flush()
					if err = x.receive(client); err != nil {
						t.Fatalf("line %d: %v", line.number, err)
					}
					x.slack = time.Since(began) + clockSlack
					judge(t, line, p, x)
				}
			}
		})
	}
}

func changesSettings(commands []words) bool {
	return slices.ContainsFunc(commands, func(w words) bool { return w.subcommand() == "config|set" })
}

// textFiles fails if there are none, since a test would then pass without checking anything.
func textFiles(t *testing.T, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "*.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts in %s (%v)", dir, err)
	}
	return paths
}

// eachScript runs test on each .txt file in dir, as a subtest named for it.
func eachScript(t *testing.T, dir string, test func(t *testing.T, path string, s *script)) {
	for _, path := range textFiles(t, dir) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s, err := parseScript(string(text))
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			test(t, path, s)
		})
	}
}
