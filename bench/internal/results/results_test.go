package results

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
)

func TestSeparateRunsMergeIntoTheDocuments(t *testing.T) {
	root := t.TempDir()
	err := errors.Join(os.Mkdir(root+"/bench", 0o700), os.Mkdir(root+"/docs", 0o700),
		os.WriteFile(root+"/README.md", []byte("before\n"+readmeBegin+"old\n"+readmeEnd+"after\n"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	g := rig.Group{Name: "speed"}
	table := g.Table("rate", report.Number, report.Higher)
	g.Add("get", nil)
	g.Add("set", nil)
	figures := []Figure{{Label: "Reads & writes", Jobs: "speed/.*", Of: report.GeometricMean, AtLeast: 5, Headline: true}}
	measure := func(name string, ratio float64) {
		row := report.Row{Table: table.Title, Name: name, Cells: []report.Cell{{Value: ratio}, {Value: 1}}}
		s := Store{[]rig.Group{g}, report.Columns{Subjects: []string{"new"}, Peers: []string{"old"}}, map[string]Record{
			"speed/" + name: {"speed/" + name, "a machine", []report.Row{row}},
		}}
		if err := s.Write(root, figures); err != nil {
			t.Fatal(err)
		}
	}
	holds := func(path, want string) {
		t.Helper()
		if text, _ := os.ReadFile(filepath.Join(root, path)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q:\n%s", path, want, text)
		}
	}

	measure("get", 100)
	holds(readmePath, "\nold\n") // a mean of some of the rows would mislead
	measure("set", 8)
	measure("get", 2)
	holds(pagePath, "| Reads & writes | **4.00x, short** | at least 5.00x |")
	holds(pagePath, " 8.00x ")
	holds(readmePath, "before\n"+readmeBegin+"\n![Reads & writes: 4.00x](docs/results.svg)\n\n"+readmeEnd+"after\n")
	holds(chartPath, ">Reads &amp; writes<")
}
