package acl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxFileErrors is how many of a file's bad lines are reported.
const maxFileErrors = 10

// Users is users by name.
type Users map[string]*User

// Sorted returns the users in the order of their names.
func (all Users) Sorted() []*User {
	return slices.SortedFunc(maps.Values(all), func(a, b *User) int { return strings.Compare(a.name, b.name) })
}

// File returns the text of an ACL file that defines the users.
func (all Users) File() string {
	var text strings.Builder
	for _, u := range all.Sorted() {
		text.WriteString(u.String() + "\n")
	}
	return text.String()
}

// ParseFile returns the users that an ACL file defines. An error names the source and the lines, and quotes no rule.
func (m Maker) ParseFile(source, text string) (Users, error) {
	all, number := Users{}, 0
	var problems []error
	for line := range strings.Lines(text) {
		number++
		if err := m.parseLine(all, line); err != nil && len(problems) < maxFileErrors {
			problems = append(problems, fmt.Errorf("%s:%d: %w", source, number, err))
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return all, nil
}

func (m Maker) parseLine(all Users, line string) error {
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), blanks)
	fields := words(line)
	switch {
	case strings.Contains(line, "\x00"):
		return errors.New("NUL byte in the line; save the file as UTF-8")
	case strings.Contains(line, "\r"):
		return errors.New("carriage return inside the line; end lines with LF or CRLF")
	case len(fields) == 0 || fields[0][0] == '#':
		return nil
	case len(fields) < 2 || lower(fields[0]) != "user":
		return errors.New("the line should start with user keyword followed by the username")
	case all[fields[1]] != nil:
		return Complaint(fmt.Sprintf("Duplicate user '%s' found", fields[1]))
	}
	u, err := m.New(fields[1], fields[2:]...)
	if err == nil {
		all[u.name] = u
	} else if slices.Contains(fields[2:], "#") {
		return fmt.Errorf("%w (a comment needs a line of its own)", err)
	}
	return err
}
