package conformance

import (
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// The functions here are called for replies of the same type, neither an error.

// sameType accepts any reply of the right type.
func sameType(*exchange) bool { return true }

// sameShape accepts other scalars in the same structure.
func sameShape(x *exchange) bool {
	return alike(x.want, x.got, func(_, _ testkit.Reply) bool { return true })
}

// alike reports whether a and b have one structure, and scalars that agree.
func alike(a, b testkit.Reply, agree func(a, b testkit.Reply) bool) bool {
	switch {
	case a.Type != b.Type || a.Null != b.Null:
		return false
	case a.Items == nil:
		return agree(a, b)
	}
	return slices.EqualFunc(a.Items, b.Items, func(a, b testkit.Reply) bool { return alike(a, b, agree) })
}

// unordered accepts the same runs of width items in any order.
func unordered(width int) func(*exchange) bool {
	return func(x *exchange) bool {
		return slices.Equal(sortedRuns(x.want.Items, width), sortedRuns(x.got.Items, width)) && x.want.Text == x.got.Text
	}
}

func sortedRuns(items []testkit.Reply, width int) []string {
	var runs []string
	for run := range slices.Chunk(items, width) {
		raw := ""
		for _, item := range run {
			raw += item.Raw
		}
		runs = append(runs, raw)
	}
	slices.Sort(runs)
	return runs
}

// orderedEncodings are the compact forms, whose order programs rely on.
var orderedEncodings = []string{"listpack", "listpackex", "intset"}

func encodingOf(w words) words { return words{"OBJECT", "ENCODING", w.at(1)} }

// tableOrder demands Redis's order from a compact value, and none from a table.
func tableOrder(width int) comparison {
	return comparison{
		before: func(w words) []words { return []words{encodingOf(w)} },
		match: func(x *exchange) bool {
			return !slices.Contains(orderedEncodings, x.witness(0).Text) && unordered(width)(x)
		},
	}
}

// timeLeft accepts times that differ by the exchange's slack. The negative
// codes for "no key" and "no expiry" must be equal.
func timeLeft(unit time.Duration) comparison {
	return comparison{match: func(x *exchange) bool { return timesAgree(x, unit, func(int64) bool { return false }) }}
}

// fixedDeadlinesFrom is the start of 2100. A deadline from then on was given
// as a date, and owes nothing to a server's clock.
const fixedDeadlinesFrom = 4102444800 * time.Second

// deadline is timeLeft, but exact from fixedDeadlinesFrom on.
func deadline(unit time.Duration) comparison {
	return comparison{match: func(x *exchange) bool {
		return timesAgree(x, unit, func(n int64) bool { return n >= int64(fixedDeadlinesFrom/unit) })
	}}
}

func timesAgree(x *exchange, unit time.Duration, fixed func(int64) bool) bool {
	tolerance := int64(x.slack/unit) + 1
	return alike(x.want, x.got, func(a, b testkit.Reply) bool {
		want, got := a.Int(), b.Int()
		if a.Type != ':' || want < 0 || got < 0 || fixed(want) {
			return a.Raw == b.Raw
		}
		return max(want-got, got-want) <= tolerance
	})
}

// sameFieldsExcept compares a map in order, but only the types of some values.
func sameFieldsExcept(free ...string) func(*exchange) bool {
	return func(x *exchange) bool {
		if len(x.want.Items) != len(x.got.Items) {
			return false
		}
		for i, want := range x.want.Items {
			got := x.got.Items[i]
			isFree := i%2 == 1 && slices.Contains(free, x.want.Items[i-1].Text)
			if want.Type != got.Type || !isFree && want.Raw != got.Raw {
				return false
			}
		}
		return true
	}
}

// sameCommandInfo compares what clients route by: name, arity and key
// positions exactly, and flags and ACL categories in any order.
func sameCommandInfo(x *exchange) bool {
	const compared = 7
	return slices.EqualFunc(x.want.Items, x.got.Items, func(want, got testkit.Reply) bool {
		if want.Null || len(want.Items) != len(got.Items) {
			return want.Raw == got.Raw
		}
		return slices.EqualFunc(want.Items[:compared], got.Items[:compared], func(a, b testkit.Reply) bool {
			return a.Type == b.Type && unordered(1)(&exchange{want: a, got: b})
		})
	})
}

// sortOrder is exact, unless the order is left to ties or to a set's table.
// Then the elements are compared in any order, or under LIMIT only counted.
var sortOrder = comparison{
	before: func(w words) []words { return []words{{"TYPE", w.at(1)}} },
	match: func(x *exchange) bool {
		w := x.command
		unsorted := sortIsSkipped(w)
		switch {
		case unsorted && x.witness(0).Text != "set", !unsorted && !sortMayTie(w):
			return false
		case w.has("LIMIT"):
			return len(x.want.Items) == len(x.got.Items) && x.want.Text == x.got.Text
		}
		return unordered(1)(x)
	},
}

// Numeric ties are broken by the elements, but alphabetic ones by nothing.
func sortMayTie(w words) bool { return w.has("BY") && w.has("ALPHA") }

// A BY pattern without a star leaves the elements as they come.
func sortIsSkipped(w words) bool {
	return slices.ContainsFunc(w.following("BY"), func(i int) bool { return !strings.Contains(w.at(i), "*") })
}
