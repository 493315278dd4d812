package cli

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/spec"
)

// stillToCome returns the arguments that may follow those typed, or none if they do not fit. It guesses, and never goes
// back: options may come in any order, and a word that is an option's token is taken for that.
func stillToCome(s *spec.Spec, typed []string) []spec.Arg {
	args, _ := spec.ParseSyntax(s.Syntax) // a test parses every declaration
	if rest, left := takeAll(args, typed); len(rest) == 0 {
		return left
	}
	return nil
}

// takeAll fits words to a list of arguments, and returns what is left of both.
func takeAll(args []spec.Arg, words []string) (rest []string, left []spec.Arg) {
	for left = slices.Clone(args); len(words) > 0; {
		at := choose(reachable(left), words[0])
		if at < 0 {
			break
		}
		arg := left[at]
		if left = slices.Delete(left, at, at+1); arg.Multiple {
			left = slices.Insert(left, at, repetition(arg))
		}
		if !arg.Optional {
			left = left[at:]
		}
		var unfinished []spec.Arg
		if words, unfinished = take(arg, words); len(words) == 0 {
			return nil, append(unfinished, left...)
		}
	}
	return words, left
}

// take fits words to one argument, which accepts the first of them.
func take(arg spec.Arg, words []string) (rest []string, left []spec.Arg) {
	if arg.HasToken() {
		words = words[1:]
	}
	switch {
	case arg.Type == spec.ArgPureToken:
		return words, nil
	case arg.Type == spec.ArgBlock:
		return takeAll(arg.Args, words)
	case len(words) == 0:
		arg.Token, arg.Optional, arg.Multiple = "", false, false
		return nil, []spec.Arg{arg}
	case arg.Type != spec.ArgOneOf:
		return words[1:], nil
	}
	if at := choose(arg.Args, words[0]); at >= 0 {
		return takeAll(arg.Args[at:at+1], words)
	}
	return words[1:], nil
}

func repetition(arg spec.Arg) spec.Arg {
	if arg.Optional = true; !arg.MultipleToken {
		arg.Token = ""
	}
	return arg
}

// reachable returns the arguments up to the first that is required.
func reachable(args []spec.Arg) []spec.Arg {
	if at := slices.IndexFunc(args, func(a spec.Arg) bool { return !a.Optional }); at >= 0 {
		return args[:at+1]
	}
	return args
}

// choose returns which of some arguments a word starts, or -1.
func choose(args []spec.Arg, word string) int {
	for _, wanted := range []string{strings.ToUpper(word), anyWord} {
		if at := slices.IndexFunc(args, func(a spec.Arg) bool { return slices.Contains(starts(a), wanted) }); at >= 0 {
			return at
		}
	}
	return -1
}

// anyWord stands among tokens for a value.
const anyWord = ""

func leadingTokens(args []spec.Arg) (tokens []string) {
	for _, arg := range reachable(args) {
		tokens = append(tokens, starts(arg)...)
	}
	return tokens
}

func starts(arg spec.Arg) (tokens []string) {
	switch {
	case arg.HasToken():
		return []string{strings.ToUpper(arg.Token)}
	case arg.Type == spec.ArgBlock:
		return leadingTokens(arg.Args)
	case arg.Type != spec.ArgOneOf:
		return []string{anyWord}
	}
	for _, option := range arg.Args {
		tokens = append(tokens, starts(option)...)
	}
	return tokens
}
