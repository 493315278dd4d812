package main

import (
	"regexp"
	"slices"
	"testing"
)

func jobNames() (names []string) {
	for _, g := range allGroups() {
		for _, j := range g.Jobs {
			names = append(names, j.Name)
		}
	}
	return names
}

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range jobNames() {
		if seen[name] {
			t.Errorf("two measurements are named %s", name)
		}
		seen[name] = true
	}
}

func TestEveryFigureHasItsJobs(t *testing.T) {
	names := jobNames()
	for _, f := range figures() {
		if !slices.ContainsFunc(names, regexp.MustCompile("^("+f.Jobs+")$").MatchString) {
			t.Errorf("%s: no job matches %s", f.Label, f.Jobs)
		}
	}
}
