// Package report formats measurements as Markdown tables, with each subject's
// ratio to the better of its peers.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Columns names the servers. A row's cells are the subjects', then the peers'.
type Columns struct {
	Subjects, Peers []string
}

// Goal says which peer is the better one.
type Goal int

// A table whose Goal is Unranked has no ratios.
const (
	Unranked Goal = iota
	Higher
	Lower
)

// A Cell is one server's figure, with a remark to show in parentheses.
type Cell struct {
	Value float64 `json:"value"`
	Note  string  `json:"note,omitempty"`
	// Absent says that the server gave no figure.
	Absent bool `json:"absent,omitempty"`
}

// A Table compares servers on one measure.
type Table struct {
	Title  string
	Format func(float64) string // nil to show only the notes
	Goal   Goal
	// Sorted puts the lowest ratio first or, with no ratios, the highest figure.
	Sorted bool
	// Columns, if not nil, gives the table other columns than the run's.
	Columns func(Columns) Columns
	Rows    []Row
}

// SubjectsOnly is the Columns of a table that leaves out the peers.
func SubjectsOnly(c Columns) Columns { return Columns{Subjects: c.Subjects} }

// A Row is a line of the table with a certain title.
type Row struct {
	Table string `json:"table"`
	Name  string `json:"name"`
	Cells []Cell `json:"cells"`
}

// Add appends a row.
func (t *Table) Add(name string, cells []Cell) {
	t.Rows = append(t.Rows, Row{t.Title, name, cells})
}

// Markdown renders the table, or nothing if it has no rows.
func (t *Table) Markdown(columns Columns) string {
	if len(t.Rows) == 0 {
		return ""
	}
	if t.Sorted {
		rank := func(r Row) float64 {
			if ratio, ok := t.Ratio(r, columns); ok {
				return ratio
			}
			return -r.Cells[0].Value
		}
		slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(rank(a), rank(b)) })
	}
	if t.Columns != nil {
		columns = t.Columns(columns)
	}
	header := slices.Concat([]string{""}, columns.Subjects, columns.Peers)
	lines := [][]string{header}
	for _, r := range t.Rows {
		line := []string{r.Name}
		for _, cell := range r.Cells {
			line = append(line, t.text(cell))
		}
		lines = append(lines, line)
	}
	if t.Goal != Unranked && len(columns.Peers) > 0 {
		lines = t.withRatios(lines, columns.Subjects)
	}
	return fmt.Sprintf("### %s\n\n%s\n", t.Title, align(lines))
}

func (t *Table) text(cell Cell) string {
	if t.Format == nil {
		return cell.Note
	}
	text := "-"
	if !cell.Absent {
		text = t.Format(cell.Value)
	}
	if cell.Note != "" {
		text += " (" + cell.Note + ")"
	}
	return text
}

// Ratio returns the first subject's figure over the better peer's, if the table has ratios.
func (t *Table) Ratio(r Row, columns Columns) (float64, bool) {
	if t.Columns != nil {
		columns = t.Columns(columns)
	}
	if t.Goal == Unranked || len(columns.Peers) == 0 {
		return 0, false
	}
	return r.Cells[0].Value / t.best(r.Cells[len(columns.Subjects):]), true
}

type summary struct {
	name string
	of   func([]float64) float64
}

func (t *Table) summaries() []summary {
	switch {
	case len(t.Rows) == 1:
		return nil
	case t.Goal == Higher:
		return []summary{{"geometric mean", GeometricMean}, {"minimum", slices.Min[[]float64]}}
	}
	return []summary{{"geometric mean", GeometricMean}, {"mean", Mean}, {"maximum", slices.Max[[]float64]}}
}

// withRatios adds a column for each subject, and the summaries at the foot.
func (t *Table) withRatios(lines [][]string, subjects []string) [][]string {
	for _, s := range t.summaries() {
		line := make([]string, len(lines[0]))
		line[0] = "**" + s.name + "**"
		lines = append(lines, line)
	}
	for i, subject := range subjects {
		var ratios []float64
		column := []string{subject + " ratio"}
		for _, r := range t.Rows {
			ratio := r.Cells[i].Value / t.best(r.Cells[len(subjects):])
			ratios, column = append(ratios, ratio), append(column, Number(ratio)+"x")
		}
		for _, s := range t.summaries() {
			column = append(column, "**"+Number(s.of(ratios))+"x**")
		}
		for j, text := range column {
			lines[j] = append(lines[j], text)
		}
	}
	return lines
}

func (t *Table) best(peers []Cell) float64 {
	pick := math.Min
	if t.Goal == Higher {
		pick = math.Max
	}
	best := math.NaN()
	for _, peer := range peers {
		if math.IsNaN(best) && !peer.Absent {
			best = peer.Value
		} else if !peer.Absent {
			best = pick(best, peer.Value)
		}
	}
	return best
}

// align pads the cells, so that the table reads well in a terminal too.
func align(lines [][]string) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, text := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	rule := []string{strings.Repeat("-", widths[0])}
	for _, width := range widths[1:] {
		rule = append(rule, strings.Repeat("-", width-1)+":")
	}
	var out strings.Builder
	for _, line := range slices.Insert(lines, 1, rule) {
		fmt.Fprintf(&out, "| %-*s |", widths[0], line[0])
		for i, text := range line[1:] {
			fmt.Fprintf(&out, " %*s |", widths[i+1], text)
		}
		out.WriteByte('\n')
	}
	return out.String()
}
