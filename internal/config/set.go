package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// OnChange adds a hook that runs inside every Set that changes a value, before
// Current shows the change. A hook must not call Set or OnChange.
//
// A hook that fails must leave its own state as it was. The hooks before it are
// then called again, last first, with their arguments swapped.
func (st *Store) OnChange(hook func(old, next *Values) error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.hooks = append(st.hooks, hook)
}

// AfterChange is OnChange for a hook that cannot fail or be undone. It runs once Current shows the change.
func (st *Store) AfterChange(hook func(old, next *Values)) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.followers = append(st.followers, hook)
}

// Set answers CONFIG SET: it changes all the settings or none. An error's text
// is Redis's reply without the leading "ERR ".
func (st *Store) Set(pairs []Pair) error { return st.set(pairs, false) }

// SetLocal is Set for a client on loopback or the Unix socket, whom
// "enable-protected-configs local" lets change protected settings.
func (st *Store) SetLocal(pairs []Pair) error { return st.set(pairs, true) }

func (st *Store) set(pairs []Pair, local bool) error {
	st.mu.Lock()
	defer st.mu.Unlock()
	old := st.Current()
	access := old.EnableProtectedConfigs
	if err := checkNames(pairs, access == "yes" || access == "local" && local); err != nil {
		return err
	}
	next := old.clone()
	for _, pair := range pairs {
		if err := next.change(lookup(pair.Name), pair.Value); err != nil {
			return setFailed(lower(pair.Name), err)
		}
	}
	if maps.Equal(old.text, next.text) && old.TLS == next.TLS {
		return nil
	}
	if err := st.runHooks(old, next); err != nil {
		return blame(pairs, old, next, err)
	}
	st.current.Store(next)
	for _, follow := range st.followers {
		follow(old, next)
	}
	return nil
}

func setFailed(name string, cause error) error {
	return fmt.Errorf("CONFIG SET failed (possibly related to argument '%s') - %w", name, cause)
}

// checkNames comes first because Redis reports a bad name before any bad value.
func checkNames(pairs []Pair, mayChangeProtected bool) error {
	seen := make(map[string]bool)
	for _, pair := range pairs {
		switch s := lookup(pair.Name); {
		case s == nil:
			name := strings.NewReplacer("\r", " ", "\n", " ").Replace(pair.Name)
			return replyError("Unknown option or number of arguments for CONFIG SET - '" + name + "'")
		case s.is(immutable):
			return setFailed(pair.Name, errors.New("can't set immutable config"))
		case s.is(protected) && !mayChangeProtected:
			return setFailed(pair.Name, errors.New("can't set protected config"))
		case seen[lower(pair.Name)]:
			return setFailed(pair.Name, errors.New("duplicate parameter"))
		}
		seen[lower(pair.Name)] = true
	}
	return nil
}

// wordsOf splits a value given to CONFIG SET, where quotes mean nothing.
func wordsOf(s *setting, value string) []string {
	if s.kind.list {
		return strings.Split(value, " ")
	}
	return []string{value}
}

func (v *Values) change(s *setting, value string) error {
	text, err := s.kind.parse(wordsOf(s, value), v.text[s.name])
	if err == nil && s.live != nil {
		text, err = s.live(v, text)
	}
	if err != nil {
		return err
	}
	if s.refuses(text) {
		return s.needs
	}
	if v.put(s, text); s.is(reloadsTLS) {
		v.TLS.Reloads++
	}
	return nil
}

func (st *Store) runHooks(old, next *Values) error {
	for i, hook := range st.hooks {
		if err := hook(old, next); err != nil {
			for _, undo := range slices.Backward(st.hooks[:i]) {
				// The first failure is the one to report, and there is no further way back.
				_ = undo(next, old)
			}
			return err
		}
	}
	return nil
}

// Refusal is a hook's error that CONFIG SET passes on word for word.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// blame picks the likeliest cause of a hook's failure: the first changed
// setting that is known to be able to fail, or else the first changed one.
func blame(pairs []Pair, old, next *Values, cause error) error {
	var first string
	_, isRefusal := errors.AsType[Refusal](cause)
	for _, pair := range pairs {
		switch s := lookup(pair.Name); {
		case old.text[s.name] == next.text[s.name] && !s.is(reloadsTLS):
		case s.hookFailure != "" && isRefusal:
			return setFailed(s.name, cause)
		case s.hookFailure != "":
			return setFailed(s.name, replyError(s.hookFailure))
		case first == "":
			first = s.name
		}
	}
	return setFailed(first, cause)
}
