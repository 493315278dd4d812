package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// A suiteCase is an entry of cts.json, from tair-opensource/resp-compatibility.
type suiteCase struct {
	Name    string
	Command []string
	Result  []any
	Tags    string
	Skipped bool
	Binary  bool `json:"command_binary"`
	Sorted  bool `json:"sort_result"`
	Float   bool `json:"float_result"`
}

func TestCompatibilitySuite(t *testing.T) {
	path := outsidePath(t, "cts/cts.json")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []suiteCase
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&cases); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	t.Run("standalone", func(t *testing.T) { runSuite(t, cases, "standalone", startSubject(t, "auto")) })
	t.Run("cluster", func(t *testing.T) { runSuite(t, cases, "cluster", startLoneNode(t, "auto")) })
}

// runSuite runs the cases that are for one mode, or for any.
func runSuite(t *testing.T, cases []suiteCase, mode, subject string) {
	tally := tally{declared: declarationsOf(t, subject)}
	for _, c := range cases {
		if c.Skipped || c.Tags != "" && c.Tags != mode {
			continue
		}
		commands := c.commands()
		tally.run(t, c.Name, commands, func(t *testing.T) {
			client := dialAlone(t, subject, resp2)
			for i, command := range commands {
				if got := client.Do(command...); !c.accepts(c.Result[i], asJSON(got)) {
					t.Fatalf("%v\n  want %v\n  got  %v", command, c.Result[i], got)
				}
			}
		})
	}
	tally.log(t)
}

// commands splits each line at the spaces outside double quotes.
func (c suiteCase) commands() (commands []words) {
	for _, line := range c.Command {
		w, quoted := words{""}, false
		for _, r := range line {
			switch {
			case r == '"':
				quoted = !quoted
			case r == ' ' && !quoted:
				w = append(w, "")
			default:
				w[len(w)-1] += string(r)
			}
		}
		for i := 0; c.Binary && i < len(w); i++ {
			w[i] = unescape(w[i])
		}
		commands = append(commands, w)
	}
	return commands
}

// asJSON gives a reply the types that the expected results decode to.
func asJSON(r testkit.Reply) any {
	switch {
	case r.Null:
		return nil
	case r.IsError():
		return fmt.Errorf("%v", r)
	case r.Type == ':':
		return json.Number(r.Text)
	case r.Items == nil:
		return r.Text
	}
	items := make([]any, len(r.Items))
	for i, item := range r.Items {
		items[i] = asJSON(item)
	}
	return items
}

func (c suiteCase) accepts(want, got any) bool {
	wantItems, isArray := want.([]any)
	gotItems, gotArray := got.([]any)
	if !isArray || !gotArray {
		return isArray == gotArray && want == got
	}
	if c.Sorted {
		sortIfInnermost(wantItems)
		sortIfInnermost(gotItems)
	}
	return slices.EqualFunc(wantItems, gotItems, func(want, got any) bool {
		return c.accepts(want, got) || c.Float && math.Abs(asFloat(want)-asFloat(got)) <= 0.01
	})
}

func sortIfInnermost(items []any) {
	if !slices.ContainsFunc(items, func(item any) bool { _, nested := item.([]any); return nested }) {
		slices.SortFunc(items, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
}

// asFloat returns NaN, which is close to nothing, unless v is a number as text.
func asFloat(v any) float64 {
	text, _ := v.(string)
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return f
}
