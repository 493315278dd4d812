package config

import (
	"slices"
	"strings"
)

// Path returns the file that a setting names. As in Redis, a relative name is within dir.
func (v *Values) Path(name string) string { return resolve(v.Dir, name) }

// ReadACLFile returns the text of the file that aclfile names.
func (st *Store) ReadACLFile() (string, error) { return readFile(st.aclFile) }

// WriteACLFile atomically replaces the file that aclfile names.
func (st *Store) WriteACLFile(text string) error {
	return replaceFile(resolve(st.startDir, st.aclFile), text)
}

// replaceUsers drops a file's user directives, and adds one for each list of arguments.
func replaceUsers(text string, users [][]string) string {
	newline := newlineOf(text)
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		words, _ := lineWords(line) // the text has been parsed
		return len(words) > 0 && lower(words[0]) == "user"
	})
	for _, args := range users {
		line := "user"
		for _, arg := range args {
			if arg == "" || strings.ContainsFunc(arg, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }) {
				arg = quote(arg)
			}
			line += " " + arg
		}
		lines = append(lines, line+newline)
	}
	return strings.Join(lines, "")
}
