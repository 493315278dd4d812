package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Check reports every reason why a server must not start with these settings:
// a value that asks for a missing feature, or a dir that is not there. It looks
// at the final values, so a flag can withdraw what the file asks for.
func (st *Store) Check() error {
	v := st.Current()
	problems := slices.Clone(st.unsupported)
	for _, s := range settings {
		if s.refuses(v.text[s.name]) {
			problems = append(problems, st.origins[s].fail(s.name,
				fmt.Errorf("%w; to run without, pass --%s %s", s.needs, s.name, spell(s, s.def))))
		}
	}
	if _, err := enterableDir(v, v.Dir); err != nil {
		problems = append(problems, st.origins[lookup("dir")].fail("dir", fmt.Errorf("%s: %w", quote(v.Dir), err)))
	}
	return errors.Join(problems...)
}

// Notices returns what an operator should be told at start, a log line each.
func (st *Store) Notices() []string {
	v := st.Current()
	var notices, ignored []string
	for _, s := range settings {
		if s.field == nil && v.text[s.name] != s.def {
			ignored = append(ignored, s.name)
		}
	}
	if len(ignored) > 0 {
		notices = append(notices, "These settings have no effect in this version of Sorrel: "+strings.Join(ignored, ", "))
	}
	return notices
}
