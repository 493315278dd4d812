package results

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The files, from the root of the repository.
const (
	storePath  = "bench/results.jsonl"
	pagePath   = "docs/results.md"
	chartPath  = "docs/results.svg"
	readmePath = "README.md"

	readmeBegin, readmeEnd = "<!-- Generated: go run -C bench . -write -->\n", "<!-- End of generated text -->\n"
)

const pageOpening = `# Benchmark results

<!-- Generated: go run -C bench . -write -->

A ratio is Sorrel's figure over that of the better of Redis and Valkey in the same run, and moves by 5 to 10% between runs.
A heading starts with the name that selects its measurements, as in ` + "`go run -C bench . shapes/`" + `.
[Performance](performance.md) describes the method.

`

// Write merges the records with those in the repository at root, and rewrites the documents.
func (s *Store) Write(root string, figures []Figure) error {
	merged := Store{s.Groups, s.Columns, maps.Clone(s.Records)}
	if err := merged.Read(filepath.Join(root, storePath)); err != nil {
		return err
	}
	records, err := merged.encode()
	if err != nil {
		return err
	}
	files := map[string]string{storePath: string(records), pagePath: merged.page(figures)}
	if headlines, complete := merged.headlines(figures); complete {
		readme, err := os.ReadFile(filepath.Join(root, readmePath))
		if err != nil {
			return err
		}
		before, rest, _ := strings.Cut(string(readme), readmeBegin)
		_, after, found := strings.Cut(rest, readmeEnd)
		if !found {
			return fmt.Errorf("%s lacks the lines %q and %q", readmePath, readmeBegin, readmeEnd)
		}
		files[chartPath], files[readmePath] = chart(headlines), before+readmeBegin+readmeText(headlines)+readmeEnd+after
	}
	for path, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
	}
	return err
}

func (s *Store) page(figures []Figure) string {
	var setups []string
	var tables string
	for _, g := range s.Groups {
		tables += s.Tables(g)
		for _, j := range g.Jobs {
			if r, ok := s.Records[j.Name]; ok && !slices.Contains(setups, r.Setup) {
				setups = append(setups, r.Setup)
			}
		}
	}
	page := pageOpening + "Measured with " + strings.Join(setups, ".\nSome rows with ") + ".\n\n## Summary\n\n" + s.Summary(figures) + "## Tables\n\n" + tables
	return strings.TrimSpace(page) + "\n"
}

func (s *Store) headlines(figures []Figure) (headlines []reading, complete bool) {
	for _, f := range figures {
		if r, ok := s.read(f); f.Headline && !ok {
			return nil, false
		} else if f.Headline {
			headlines = append(headlines, r)
		}
	}
	return headlines, headlines != nil
}

// readmeText shows the chart, with its figures as the text for those who cannot see it.
func readmeText(headlines []reading) string {
	var figures []string
	for _, r := range headlines {
		figures = append(figures, r.Label+": "+r.format(r.value))
	}
	return fmt.Sprintf("\n![%s](%s)\n\n", strings.Join(figures, ". "), chartPath)
}
