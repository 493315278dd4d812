package results

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sorreldb/sorrel/bench/internal/report"
)

// A Figure sums up some rows as one number.
type Figure struct {
	Label string
	// Jobs, Table and Rows are regular expressions. Jobs must match a job's whole name, and the others part of a
	// table's title and of a row's name.
	Jobs, Table, Rows string
	// Of is applied to Sorrel's ratios in those rows, or to its own values if their table has no ratios or Raw is set.
	Of  func([]float64) float64
	Raw bool
	// Format, if not nil, replaces that of the values.
	Format func(float64) string
	// AtLeast or AtMost, if not 0, is the goal.
	AtLeast, AtMost float64
	// Headline puts the figure in the README and the chart.
	Headline bool
}

// A reading is the value of a figure.
type reading struct {
	Figure
	value  float64
	format func(float64) string
	goal   report.Goal
}

// read reports false unless all of a figure's jobs have run.
func (s *Store) read(f Figure) (reading, bool) {
	jobs, titles, names := regexp.MustCompile("^("+f.Jobs+")$"), regexp.MustCompile(f.Table), regexp.MustCompile(f.Rows)
	got, values := reading{Figure: f}, []float64(nil)
	for _, g := range s.Groups {
		for _, j := range g.Jobs {
			record, ran := s.Records[j.Name]
			if !jobs.MatchString(j.Name) {
				continue
			} else if !ran {
				return got, false
			}
			for _, row := range record.Rows {
				i := slices.IndexFunc(g.Tables, func(t *report.Table) bool { return t.Title == row.Table })
				if i >= 0 && titles.MatchString(row.Table) && names.MatchString(row.Name) {
					values = append(values, got.take(g.Tables[i], row, s.Columns))
				}
			}
		}
	}
	if values != nil {
		got.value = f.Of(values)
	}
	if f.Format != nil {
		got.format = f.Format
	}
	return got, values != nil
}

func (r *reading) take(t *report.Table, row report.Row, columns report.Columns) float64 {
	if ratio, ok := t.Ratio(row, columns); ok && !r.Raw {
		r.format, r.goal = report.Times, t.Goal
		return ratio
	}
	r.format = t.Format
	return row.Cells[0].Value
}

func (r reading) verdict() (goal, text string) {
	text = r.format(r.value)
	if r.AtLeast != 0 {
		goal = "at least " + r.format(r.AtLeast)
	} else if r.AtMost != 0 {
		goal = "at most " + r.format(r.AtMost)
	}
	if r.value < r.AtLeast || r.AtMost != 0 && r.value > r.AtMost {
		text = "**" + text + ", short**"
	}
	return goal, text
}

// Summary renders the figures whose jobs have all run, beside their goals.
func (s *Store) Summary(figures []Figure) (text string) {
	for _, f := range figures {
		if r, ok := s.read(f); ok {
			goal, value := r.verdict()
			text += fmt.Sprintf("| %s | %s | %s |\n", f.Label, value, goal)
		}
	}
	if text == "" {
		return ""
	}
	return "| | Measured | Goal |\n|---|--:|--:|\n" + text + "\n"
}
