package conformance

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// Comparisons for replies that are some part of a collection: a random draw
// or a page of a scan.

// A collection says how to read the whole of what is sampled.
type collection struct {
	read  func(key string) words
	width int // scalars per element: 2 with a value or score
}

var (
	ofKeys = collection{func(string) words { return words{"KEYS", "*"} }, 1}
	ofHash = collection{func(key string) words { return words{"HGETALL", key} }, 2}
	ofSet  = collection{func(key string) words { return words{"SMEMBERS", key} }, 1}
	ofZset = collection{func(key string) words { return words{"ZRANGE", key, "0", "-1", "WITHSCORES"} }, 2}
)

func (c collection) witness(w words) []words { return []words{c.read(w.at(1))} }

// elements maps each element's name to its value, or to itself if it has none.
func (c collection) elements(contents testkit.Reply) map[string]string {
	elements := map[string]string{}
	for element := range slices.Chunk(scalars(nil, contents), c.width) {
		elements[element[0]] = element[len(element)-1]
	}
	return elements
}

func scalars(texts []string, r testkit.Reply) []string {
	if r.Items == nil && !r.Null {
		return append(texts, r.Text)
	}
	for _, item := range r.Items {
		texts = scalars(texts, item)
	}
	return texts
}

// drawn demands as many elements as Redis gave, all from the collection, with
// the right values, and distinct unless the count is negative.
func (c collection) drawn() comparison {
	return comparison{before: c.witness, match: func(x *exchange) bool {
		elements := c.elements(x.witness(0))
		count, _ := x.command.integer(2)
		width := 1
		if len(x.command) > 3 { // WITHVALUES or WITHSCORES
			width = 2
		}
		for element := range slices.Chunk(scalars(nil, x.got), width) {
			value, ok := elements[element[0]]
			if !ok || len(element) == 2 && element[1] != value {
				return false
			}
			if count >= 0 {
				delete(elements, element[0])
			}
		}
		return sameShape(x)
	}}
}

// popped is drawn, and the collection must have lost just what was drawn.
func (c collection) popped() comparison {
	drawn := c.drawn().match
	return comparison{before: c.witness, after: c.witness, match: func(x *exchange) bool {
		before, parts := scalars(nil, x.witness(0)), scalars(scalars(nil, x.witness(1)), x.got)
		slices.Sort(before)
		slices.Sort(parts)
		return drawn(x) && slices.Equal(before, parts)
	}}
}

// wholeScanCount is a COUNT that must finish a scan if it finishes Redis's.
const wholeScanCount = 1000

// scanned judges a page of a scan, whose cursor is the argument at cursorAt.
// A compact value comes whole and in order. Any other page is part of the
// collection, and part or all of Redis's page if that was a whole scan.
func (c collection) scanned(cursorAt int) comparison {
	before := func(w words) []words { return append(c.witness(w), encodingOf(w)) }
	if cursorAt == 1 { // SCAN names no key
		before = c.witness
	}
	return comparison{before: before, match: func(x *exchange) bool {
		if len(x.got.Items) != 2 || x.got.Items[0].Type != '$' || x.got.Items[1].Type != '*' ||
			slices.Contains(orderedEncodings, x.witness(1).Text) {
			return false
		}
		width := c.width
		count, noValues := scanOptions(x.command, cursorAt+1)
		if noValues {
			width = 1
		}
		page := func(r testkit.Reply) []string { return slices.Compact(sortedRuns(r.Items[1].Items, width)) }
		if x.command.at(cursorAt) != "0" || x.want.Items[0].Text != "0" {
			return c.holdsNames(x.witness(0), x.got.Items[1].Items, width)
		}
		want, got := page(x.want), page(x.got)
		if x.got.Items[0].Text == "0" {
			return slices.Equal(want, got)
		}
		return count < wholeScanCount && !slices.ContainsFunc(got, func(run string) bool { return !slices.Contains(want, run) })
	}}
}

func (c collection) holdsNames(contents testkit.Reply, page []testkit.Reply, width int) bool {
	elements := c.elements(contents)
	for element := range slices.Chunk(page, width) {
		if _, ok := elements[element[0].Text]; !ok || len(element) != width {
			return false
		}
	}
	return true
}

// scanOptions reads the options of a scan that Redis has accepted.
func scanOptions(w words, first int) (count int64, noValues bool) {
	for i := first; i < len(w); i++ {
		switch strings.ToUpper(w[i]) {
		case "NOVALUES":
			noValues = true
			continue
		case "COUNT":
			count, _ = w.integer(i + 1)
		}
		i++ // past the option's value
	}
	return count, noValues
}
