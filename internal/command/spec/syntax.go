package spec

import "strings"

// maxNesting bounds the parser's recursion.
const maxNesting = 16

// ParseSyntax builds the argument tree from one line of notation:
//
//	member              a string, or a key if its name is "key"
//	count:int           with a type: int, double, time, pattern, key or string
//	addr<ip:port>       shown as other text than its name
//	NX                  a token, named "nx"
//	auto-id="*"         a token with another name, quoted unless it is a word
//	EX seconds:int      a token and its value; "NX, member" keeps them apart
//	where=(LEFT | RIGHT)          one of several
//	LIMIT limit=(offset count)    several in order, here after a token
//	[x]                 optional
//	x...                repeated, with any token only once
//	(GET pattern)...    repeated with its token
//	x@6.2  x!2.8.12     introduced in 6.2.0; deprecated in 2.8.12
//	dest:key#1          belongs to key spec 1
//
// Without "#", a key belongs to the spec after that of the key before it.
// Suffixes come in the order <text> :type #spec ... @since !deprecated.
func ParseSyntax(syntax string) ([]Arg, error) {
	p := parser{scanner: scanner{text: syntax}}
	args := p.sequence(0)
	if !p.atEnd() {
		p.fail("an argument")
	}
	if p.err != nil {
		return nil, p.err
	}
	return args, nil
}

type parser struct {
	scanner
	nextKeySpec int
}

func (p *parser) sequence(depth int) []Arg {
	var args []Arg
	for !p.atEnd() && !p.sees(")") && !p.sees("|") {
		args = append(args, p.argument(depth))
		p.accept(",")
	}
	return args
}

func (p *parser) argument(depth int) Arg {
	a := Arg{KeySpecIndex: NoKeySpec, Optional: p.accept("[")}
	a.MultipleToken = p.accept("(")
	p.element(&a, depth)
	if a.MultipleToken {
		p.expect(")...")
		if !a.HasToken() {
			p.fail("a name for the group")
		}
	}
	a.Multiple = a.MultipleToken || p.accept("...")
	if p.accept("@") {
		a.Since = p.version()
	}
	if p.accept("!") {
		a.DeprecatedSince = p.version()
	}
	if a.Optional {
		p.expect("]")
	}
	return a
}

func (p *parser) element(a *Arg, depth int) {
	token, isToken := p.token()
	if isToken && (token == "" || !p.seesValue()) {
		p.pureToken(a, strings.ToLower(token), token)
		return
	}
	a.Token = token
	if a.Name = p.name(); a.Name == "" {
		p.fail("an argument")
	}
	if !p.accept("=") {
		p.value(a)
	} else if token, isToken = p.token(); isToken {
		p.pureToken(a, a.Name, token)
	} else {
		p.group(a, depth+1)
	}
}

// seesValue reports whether what comes next can follow a token as its value.
func (p *parser) seesValue() bool {
	ahead := p.scanner
	return ahead.name() != "" && (!ahead.accept("=") || ahead.sees("("))
}

func (p *parser) pureToken(a *Arg, name, token string) {
	if name == "" {
		p.fail("a name for the empty token")
	}
	a.Name, a.Type, a.Token = name, ArgPureToken, token
	p.displayText(a)
}

func (p *parser) displayText(a *Arg) {
	a.DisplayText = a.Name
	if p.accept("<") {
		a.DisplayText = p.until(">")
	}
}

func (p *parser) value(a *Arg) {
	p.displayText(a)
	switch {
	case p.accept(":"):
		a.Type = p.valueType()
	case a.Name == "key":
		a.Type = ArgKey
	default:
		a.Type = ArgString
	}
	if p.accept("#") {
		p.nextKeySpec = p.integer()
	} else if a.Type != ArgKey {
		return
	}
	a.KeySpecIndex = p.nextKeySpec
	p.nextKeySpec++
}

func (p *parser) valueType() ArgType {
	switch name := ArgType(p.name()); name {
	case "int":
		return ArgInteger
	case "time":
		return ArgUnixTime
	case ArgString, ArgDouble, ArgKey, ArgPattern:
		return name
	}
	p.fail("a type")
	return ArgString
}

func (p *parser) group(a *Arg, depth int) {
	if depth > maxNesting {
		p.fail("less nesting")
	}
	p.expect("(")
	a.Type, a.Args = ArgBlock, p.sequence(depth)
	if len(a.Args) == 0 {
		p.fail("an argument")
	}
	if len(a.Args) == 1 {
		// A choice with one alternative is written "(x |)".
		for p.accept("|") {
			a.Type = ArgOneOf
			if !p.sees(")") {
				a.Args = append(a.Args, p.argument(depth))
			}
		}
	}
	p.expect(")")
}
