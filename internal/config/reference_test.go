package config

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/configuration.md")

const (
	referencePath   = "../../docs/configuration.md"
	referenceMarker = "<!-- Generated below this line: go test ./internal/config -run Reference -update -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := readFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	intro, got, _ := strings.Cut(strings.ReplaceAll(page, "\r\n", "\n"), referenceMarker)
	switch want := reference(); {
	case *update:
		if err := os.WriteFile(referencePath, []byte(intro+referenceMarker+want), 0o600); err != nil {
			t.Fatal(err)
		}
	case got != want:
		t.Error("docs/configuration.md is stale; run go test ./internal/config -run Reference -update")
	}
}

func reference() string {
	var b strings.Builder
	b.WriteString("\n## Settings that take effect\n")
	table(&b, func(s *setting) bool { return s.field != nil })

	b.WriteString("\n## Settings of missing features\n\n" +
		"A value marked **refused** stops the start and fails `CONFIG SET`. Any other is stored and does nothing.\n")
	listed := map[feature]bool{"": true}
	for _, first := range settings {
		if f := first.needs; !listed[f] {
			listed[f] = true
			fmt.Fprintf(&b, "\n### %s%s\n", strings.ToUpper(string(f[:1])), string(f[1:]))
			table(&b, func(s *setting) bool { return s.needs == f })
		}
	}

	b.WriteString("\n## Settings with no meaning in Sorrel\n\nThese are checked, stored and otherwise ignored.\n")
	table(&b, func(s *setting) bool { return s.field == nil && s.needs == "" })

	b.WriteString("\n## Other directives\n\n| Directive | Result |\n|---|---|\n")
	for _, d := range directives {
		result := cmp.Or(d.help, "Retired in Redis; accepted and ignored.")
		if d.needs != "" {
			result = "**Refused**: " + d.needs.Error() + "."
		}
		fmt.Fprintf(&b, "| `%s` | %s |\n", d.name, result)
	}
	return b.String()
}

func table(b *strings.Builder, wanted func(*setting) bool) {
	b.WriteString("\n| Name | Values | Default | Meaning |\n|---|---|---|---|\n")
	for _, s := range settings {
		if !wanted(s) {
			continue
		}
		meaning := s.help
		if s.refuse != nil {
			meaning += " **Refused**: " + s.refuse.what + "."
		}
		for bit, note := range []string{"Start only", "Protected", "Secret", "Hidden"} {
			if s.is(1 << bit) {
				meaning += " *" + note + ".*"
			}
		}
		def := "empty"
		if s.def != "" {
			def = "`" + s.def + "`"
		}
		fmt.Fprintf(b, "| `%s` | %s | %s | %s |\n", strings.Join(s.names(), "`, `"), s.kind.doc, def, meaning)
	}
}
