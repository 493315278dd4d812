package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
)

// A Record is the figures of one job.
type Record struct {
	Job string `json:"job"`
	// Setup describes the servers and the machine.
	Setup string       `json:"setup"`
	Rows  []report.Row `json:"rows"`
}

// A Store is the records of some of the jobs of some groups.
type Store struct {
	Groups  []rig.Group
	Columns report.Columns
	Records map[string]Record // by job
}

// Read adds the records in a file, if there is one, for the jobs that have none.
func (s *Store) Read(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for line := range bytes.Lines(text) {
		var r Record
		if err := json.Unmarshal(line, &r); err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		if _, known := s.Records[r.Job]; !known {
			s.Records[r.Job] = r
		}
	}
	return err
}

// encode leaves out the jobs that no longer exist.
func (s *Store) encode() ([]byte, error) {
	var out bytes.Buffer
	for _, g := range s.Groups {
		for _, j := range g.Jobs {
			if r, ok := s.Records[j.Name]; ok {
				if err := json.NewEncoder(&out).Encode(r); err != nil {
					return nil, fmt.Errorf("%s: %w", j.Name, err)
				}
			}
		}
	}
	return out.Bytes(), nil
}

// Tables renders a group's tables.
func (s *Store) Tables(g rig.Group) (text string) {
	for _, t := range g.Tables {
		filled := *t
		for _, j := range g.Jobs {
			for _, row := range s.Records[j.Name].Rows {
				if row.Table == t.Title {
					filled.Rows = append(filled.Rows, row)
				}
			}
		}
		text += filled.Markdown(s.Columns)
	}
	return text
}
