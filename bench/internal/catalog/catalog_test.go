package catalog

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryDataCommandHasAWorkload(t *testing.T) {
	workloads, err := Workloads()
	if err != nil {
		t.Fatal(err)
	}
	requests := map[string]string{}
	for _, w := range workloads {
		requests[w.Command] = w.Request
	}
	for _, c := range dataCommands() {
		name := strings.ToUpper(strings.ReplaceAll(c.Name, "|", " "))
		if !strings.Contains("; "+requests[c.Name]+" ", "; "+name+" ") {
			t.Errorf("the workload of %s is %q", name, requests[c.Name])
		}
	}
	var named []string
	for _, r := range recipes {
		for name := range strings.FieldsSeq(r.commands) {
			if requests[name] == "" || slices.Contains(named, name) {
				t.Errorf("%s has two recipes, or is no data command", name)
			}
			named = append(named, name)
		}
	}
}
