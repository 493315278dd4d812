package report

import (
	"strings"
	"testing"
)

func render(goal Goal) string {
	table := Table{Title: "Speed", Format: Count, Goal: goal}
	table.Add("get", []Cell{{Value: 8e6, Note: "busy"}, {Value: 1e6}, {Value: 5e5}})
	table.Add("set", []Cell{{Value: 400}, {Value: 100}, {Value: 200}})
	return table.Markdown(Columns{Subjects: []string{"new"}, Peers: []string{"a", "b"}})
}

func TestRatiosAreToEachRowsBetterPeer(t *testing.T) {
	want := `### Speed

|                    |          new |     a |    b | new ratio |
| ------------------ | -----------: | ----: | ---: | --------: |
| get                | 8.00M (busy) | 1.00M | 500k |     8.00x |
| set                |          400 |   100 |  200 |     2.00x |
| **geometric mean** |              |       |      | **4.00x** |
| **minimum**        |              |       |      | **2.00x** |

`
	if got := render(Higher); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLowerIsBetter(t *testing.T) {
	got := render(Lower)
	for _, want := range []string{" 16.0x ", " 4.00x ", "**8.00x**", "**10.0x**", "**16.0x**"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestSortedTableSkipsAnAbsentPeer(t *testing.T) {
	table := Table{Title: "Speed", Format: Count, Goal: Higher, Sorted: true}
	table.Add("fast", []Cell{{Value: 900}, {Value: 100}, {Value: 300}})
	table.Add("slow", []Cell{{Value: 400}, {Absent: true}, {Value: 200}})
	got := strings.Join(strings.Fields(table.Markdown(Columns{Subjects: []string{"new"}, Peers: []string{"a", "b"}})), " ")
	if want := "| slow | 400 | - | 200 | 2.00x | | fast | 900 | 100 | 300 | 3.00x |"; !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestMedian(t *testing.T) {
	for want, samples := range map[float64][]float64{7: {7}, 2: {9, 1, 2}, 3: {4, 9, 1, 2}} {
		if got := Median(samples, func(v float64) float64 { return v }); got != want {
			t.Errorf("median of %v is %v, want %v", samples, got, want)
		}
	}
}
