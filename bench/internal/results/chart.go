package results

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/report"
)

// The chart's measures, in pixels.
const (
	chartWidth, labelWidth, barsWidth = 760, 340, 360
	valueWidth                        = 52
	headingHeight, rowHeight          = 30, 26
	barHeight, footHeight             = 16, 30
)

// The colours can be read on white and on black, since an image cannot tell which it is shown on.
const inkColour, barColour = "#768390", "#2f9e5b"

// chart draws a bar for each ratio, in one panel for speed and one for memory.
func chart(headlines []reading) string {
	var c canvas
	for _, panel := range []struct {
		heading string
		goal    report.Goal
	}{{"Speed on one core (longer is better)", report.Higher}, {"Resident memory (shorter is better)", report.Lower}} {
		c.panel(panel.heading, slices.DeleteFunc(slices.Clone(headlines), func(r reading) bool { return r.goal != panel.goal }))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="system-ui, sans-serif" font-size="14" fill="%s">
%s</svg>
`, chartWidth, c.y, inkColour, c.String())
}

// A canvas is drawn on from the top down.
type canvas struct {
	strings.Builder
	y int
}

func (c *canvas) panel(heading string, bars []reading) {
	longest := 1.0
	for _, r := range bars {
		longest = max(longest, r.value)
	}
	x := func(ratio float64) float64 { return labelWidth + barsWidth*ratio/longest }

	c.text(0, c.y+18, `font-weight="600"`, heading)
	c.y += headingHeight
	top := c.y
	for _, r := range bars {
		c.text(labelWidth-10, c.y+13, `text-anchor="end"`, r.Label)
		fmt.Fprintf(c, `<rect x="%d" y="%d" width="%.0f" height="%d" rx="2" fill="%s"/>`+"\n", labelWidth, c.y, x(r.value)-labelWidth, barHeight, barColour)
		end := x(r.value)
		if end < x(1) && end+valueWidth > x(1) { // the line would cross the figure
			end = x(1)
		}
		c.text(end+6, c.y+13, `font-weight="600"`, r.format(r.value))
		c.y += rowHeight
	}
	fmt.Fprintf(c, `<path d="M%.0f %dV%d" stroke="%s" stroke-dasharray="3 3"/>`+"\n", x(1), top-4, c.y-4, inkColour)
	anchor := `font-size="12" text-anchor="middle"`
	if longest == 1 {
		anchor = `font-size="12" text-anchor="end"`
	}
	c.text(x(1), c.y+10, anchor, "1x: the better of Redis and Valkey")
	c.y += footHeight
}

func (c *canvas) text(x float64, y int, attributes, text string) {
	fmt.Fprintf(c, `<text x="%.0f" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}
