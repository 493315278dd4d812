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
	Value float64
	Note  string
}

// A Table compares servers on one measure.
type Table struct {
	Title  string
	Format func(float64) string
	Goal   Goal
	// Sorted puts the lowest ratio first.
	Sorted bool
	rows   []row
}

type row struct {
	name  string
	cells []Cell
}

// Add appends a row.
func (t *Table) Add(name string, cells []Cell) {
	t.rows = append(t.rows, row{name, cells})
}

// Markdown renders the table, or nothing if it has no rows.
func (t *Table) Markdown(columns Columns) string {
	if len(t.rows) == 0 {
		return ""
	}
	if t.Sorted && len(columns.Peers) > 0 {
		ratio := func(r row) float64 { return r.cells[0].Value / t.best(r.cells[len(columns.Subjects):]) }
		slices.SortStableFunc(t.rows, func(a, b row) int { return cmp.Compare(ratio(a), ratio(b)) })
	}
	header := slices.Concat([]string{""}, columns.Subjects, columns.Peers)
	lines := [][]string{header}
	for _, r := range t.rows {
		line := []string{r.name}
		for _, cell := range r.cells {
			text := t.Format(cell.Value)
			if math.IsNaN(cell.Value) {
				text = "-"
			}
			if cell.Note != "" {
				text += " (" + cell.Note + ")"
			}
			line = append(line, text)
		}
		lines = append(lines, line)
	}
	if t.Goal != Unranked && len(columns.Peers) > 0 {
		lines = t.withRatios(lines, columns.Subjects)
	}
	return fmt.Sprintf("### %s\n\n%s\n", t.Title, align(lines))
}

type summary struct {
	name string
	of   func([]float64) float64
}

func (t *Table) summaries() []summary {
	switch {
	case len(t.rows) == 1:
		return nil
	case t.Goal == Higher:
		return []summary{{"geometric mean", geometricMean}, {"minimum", slices.Min[[]float64]}}
	}
	return []summary{{"geometric mean", geometricMean}, {"mean", mean}, {"maximum", slices.Max[[]float64]}}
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
		for _, r := range t.rows {
			ratio := r.cells[i].Value / t.best(r.cells[len(subjects):])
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
	best := peers[0].Value
	for _, peer := range peers[1:] {
		if !math.IsNaN(peer.Value) {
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
