package spec

import "strings"

// Usage returns the command as a manual shows it, such as
// "LPOP key [count]". It fails only if s.Syntax is malformed.
func (s *Spec) Usage() (string, error) {
	args, err := ParseSyntax(s.Syntax)
	if err != nil {
		return "", err
	}
	name := strings.ToUpper(strings.ReplaceAll(s.Name, "|", " "))
	return spaced(name, joinUsage(args, " ")), nil
}

// Usage returns the argument as a manual shows it: [optional], <this | that>,
// and "x [x ...]" for repetition.
func (a *Arg) Usage() string {
	token := a.Token
	if token == "" && a.HasToken() {
		token = `""`
	}
	var body string
	switch a.Type {
	case ArgPureToken:
		token, body = "", token
	case ArgBlock:
		body = joinUsage(a.Args, " ")
	case ArgOneOf:
		body = joinUsage(a.Args, " | ")
		if !a.Optional || a.Multiple || token != "" { // else the square brackets delimit it
			body = "<" + body + ">"
		}
	default:
		body = a.DisplayText
	}
	text := spaced(token, body)
	if a.MultipleToken {
		body = text
	}
	if a.Multiple {
		text += " [" + body + " ...]"
	}
	if a.Optional {
		return "[" + text + "]"
	}
	return text
}

func joinUsage(args []Arg, separator string) string {
	parts := make([]string, len(args))
	for i := range args {
		parts[i] = args[i].Usage()
	}
	return strings.Join(parts, separator)
}

func spaced(a, b string) string { return strings.TrimSpace(a + " " + b) }
