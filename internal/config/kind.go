package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A kind is a setting's type. Its errors are worded as Redis's are, because
// CONFIG SET passes them on to clients.
type kind struct {
	doc string // for the reference page
	// list is set if the value is any number of words rather than exactly one.
	list bool
	// choices has every value, if there are only a few.
	choices []string
	// parse returns the normal form of a value that replaces old.
	parse func(args []string, old string) (string, error)
}

var errArity = errors.New("wrong number of arguments")

// scalar makes a kind that takes one word.
func scalar(doc string, parse func(arg string) (string, error)) kind {
	return kind{doc: doc, parse: func(args []string, _ string) (string, error) {
		if len(args) != 1 {
			return "", errArity
		}
		return parse(args[0])
	}}
}

// list makes a kind that takes any number of words. One empty word means none.
func list(doc string, parse func(args []string, old string) (string, error)) kind {
	return kind{doc: doc, list: true, parse: func(args []string, old string) (string, error) {
		if len(args) == 1 && args[0] == "" {
			args = nil
		}
		return parse(args, old)
	}}
}

// then passes k's result through a further check or adjustment.
func (k kind) then(next func(text string) (string, error)) kind {
	first := k.parse
	k.parse = func(args []string, old string) (string, error) {
		text, err := first(args, old)
		if err != nil {
			return "", err
		}
		return next(text)
	}
	return k
}

var (
	boolean = scalar("`yes`, `no`", func(arg string) (string, error) {
		if arg = lower(arg); arg == "yes" || arg == "no" {
			return arg, nil
		}
		return "", errors.New("argument must be 'yes' or 'no'")
	}).oneOf("yes", "no")

	// plainText ends at a NUL byte, as it does in Redis. binaryText does not.
	plainText = scalar("text", func(arg string) (string, error) {
		arg, _, _ = strings.Cut(arg, "\x00")
		return arg, nil
	})
	binaryText = scalar("text", func(arg string) (string, error) { return arg, nil })
)

func enum(choices ...string) kind {
	return scalar("`"+strings.Join(choices, "`, `")+"`", func(arg string) (string, error) {
		return choose(choices, arg)
	}).oneOf(choices...)
}

func (k kind) oneOf(choices ...string) kind {
	k.choices = choices
	return k
}

func choose(choices []string, arg string) (string, error) {
	for _, choice := range choices {
		if lower(choice) == lower(arg) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("argument(s) must be one of the following: %s", strings.Join(choices, ", "))
}

// enumSet takes one or more choices and prints them in declared order. The
// first choice stands for the empty set.
func enumSet(choices ...string) kind {
	return list("any of `"+strings.Join(choices, "`, `")+"`", func(args []string, _ string) (string, error) {
		if len(args) == 0 {
			return choose(choices, "")
		}
		given := make(map[string]bool)
		for _, arg := range args {
			choice, err := choose(choices, arg)
			if err != nil {
				return "", err
			}
			given[choice] = true
		}
		set := slices.DeleteFunc(slices.Clone(choices[1:]), func(c string) bool { return !given[c] })
		if len(set) == 0 {
			return choices[0], nil
		}
		return strings.Join(set, " "), nil
	})
}
