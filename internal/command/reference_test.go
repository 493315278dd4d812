package command

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var updateReference = flag.Bool("update", false, "rewrite the generated part of docs/commands.md")

const (
	referencePath   = "../../docs/commands.md"
	referenceMarker = "<!-- Generated below this line: go test ./internal/command -run Reference -update -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	intro, got, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), referenceMarker)
	switch want := reference(t); {
	case *updateReference:
		if err := os.WriteFile(referencePath, []byte(intro+referenceMarker+want), 0o600); err != nil {
			t.Fatal(err)
		}
	case got != want:
		t.Error("docs/commands.md is stale; run go test ./internal/command -run Reference -update")
	}
}

func reference(t *testing.T) string {
	commands := newTable().all
	slices.SortFunc(commands, func(a, b *row) int { return strings.Compare(a.Name, b.Name) })
	rows := map[string]string{}
	for _, c := range commands {
		if c.Run != nil {
			rows[c.Group.String()] += referenceRow(t, c)
		}
	}
	var page strings.Builder
	for _, group := range slices.Sorted(maps.Keys(rows)) {
		title := strings.ToUpper(group[:1]) + strings.ReplaceAll(group[1:], "-", " ")
		fmt.Fprintf(&page, "\n## %s\n\n| Command | What it does | Time |\n|---|---|---|\n%s", title, rows[group])
	}
	return page.String()
}

func referenceRow(t *testing.T, c *row) string {
	usage, err := c.Usage()
	if err != nil || c.Summary == "" || c.Complexity == "" {
		t.Errorf("%s needs a valid Syntax (%v), a Summary and a Complexity", c.Name, err)
	}
	summary := c.Summary
	if c.ReplacedBy != "" {
		summary += " Superseded by " + c.ReplacedBy + "."
	}
	cell := strings.NewReplacer("|", `\|`).Replace
	return fmt.Sprintf("| `%s` | %s | %s |\n", cell(usage), cell(summary), cell(c.Complexity))
}
