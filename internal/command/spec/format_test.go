package spec

import (
	"fmt"
	"regexp"
	"strings"
)

// formatSyntax is the inverse of ParseSyntax.
func formatSyntax(args []Arg) string { return new(formatter).list(args, " ") }

type formatter struct{ nextKeySpec int }

var (
	tokenWord = regexp.MustCompile(`^[A-Z][A-Z0-9_-]*$`)
	nameWord  = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
	valueNext = regexp.MustCompile(`^[a-z][a-z0-9_-]*($|[^=a-z0-9_-]|=\()`)
)

func (f *formatter) list(args []Arg, separator string) string {
	var out string
	for i, a := range args {
		text := f.argument(a)
		if i > 0 {
			before := args[i-1]
			if separator == " " && before.Type == ArgPureToken && !before.Optional && valueNext.MatchString(text) {
				out += ","
			}
			out += separator
		}
		out += text
	}
	return out
}

func (f *formatter) argument(a Arg) string {
	text := f.element(a)
	if a.MultipleToken {
		text = "(" + text + ")"
	}
	if a.Multiple {
		text += "..."
	}
	if a.Since != "" {
		text += "@" + strings.TrimSuffix(a.Since, ".0")
	}
	if a.DeprecatedSince != "" {
		text += "!" + strings.TrimSuffix(a.DeprecatedSince, ".0")
	}
	if a.Optional {
		return "[" + text + "]"
	}
	return text
}

func (f *formatter) element(a Arg) string {
	token, display := a.Token, ""
	if a.HasToken() && !tokenWord.MatchString(token) {
		token = `"` + token + `"`
	}
	if a.DisplayText != a.Name {
		display = "<" + a.DisplayText + ">"
	}
	switch a.Type {
	case ArgPureToken:
		if a.Name != strings.ToLower(a.Token) && nameWord.MatchString(a.Name) {
			token = a.Name + "=" + token
		}
		return token + display
	case ArgBlock:
		return spaced(token, a.Name+"=("+f.list(a.Args, " ")+")")
	case ArgOneOf:
		if len(a.Args) == 1 {
			return spaced(token, a.Name+"=("+f.list(a.Args, "")+" |)")
		}
		return spaced(token, a.Name+"=("+f.list(a.Args, " | ")+")")
	default:
		return spaced(token, a.Name+display+f.typeAndKeySpec(a))
	}
}

func (f *formatter) typeAndKeySpec(a Arg) string {
	implied := ArgString
	if a.Name == "key" {
		implied = ArgKey
	}
	var text string
	if a.Type != implied {
		text = ":" + strings.NewReplacer("integer", "int", "unix-", "").Replace(string(a.Type))
	}
	if a.KeySpecIndex != NoKeySpec {
		if a.Type != ArgKey || a.KeySpecIndex != f.nextKeySpec {
			text += fmt.Sprint("#", a.KeySpecIndex)
		}
		f.nextKeySpec = a.KeySpecIndex + 1
	}
	return text
}
