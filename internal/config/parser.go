package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	maxFileBytes    = 16 << 20
	commandLineName = "command line"
	byteOrderMark   = "\ufeff"
)

// An origin is where a directive was written.
type origin struct {
	source string
	line   int // 0 on the command line
}

// fail blames a directive by name. It leaves out the value, which may be a secret.
func (o origin) fail(name string, cause error) error {
	if o.line == 0 {
		return fmt.Errorf("%s: %s: %w", o.source, quote(name), cause)
	}
	return fmt.Errorf("%s:%d: %s: %w", o.source, o.line, quote(name), cause)
}

// A parser applies directives in order, starting from the defaults.
type parser struct {
	values      *Values
	origins     map[*setting]origin // of each setting's last directive
	unsupported []error             // directives that ask for a missing feature
	lines       map[string][]Line   // by directive
	depth       int                 // of includes

	dirIsAbsolute bool // dir no longer depends on where the process started
}

func newParser(workDir string) *parser {
	return &parser{values: defaults(workDir), origins: make(map[*setting]origin), lines: make(map[string][]Line)}
}

func readFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("reading the configuration: %w", err)
	}
	defer func() { _ = f.Close() }()
	return readAll(path, f)
}

func readAll(source string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return "", fmt.Errorf("reading the configuration: %w", err)
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("%s: over %d MB, too large for a configuration file", source, maxFileBytes>>20)
	}
	return string(data), nil
}

func (p *parser) parseFile(path string) error {
	text, err := readFile(path)
	if err != nil {
		return err
	}
	return p.parse(path, text)
}

func (p *parser) parseReader(source string, r io.Reader) error {
	text, err := readAll(source, r)
	if err != nil {
		return err
	}
	return p.parse(source, text)
}

func (p *parser) parse(source, text string) error {
	at := origin{source: source}
	for line := range strings.Lines(text) {
		at.line++
		words, err := lineWords(line)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", source, at.line, err)
		}
		if err := p.apply(at, words); err != nil {
			return err
		}
	}
	return nil
}

// lineWords returns nothing for a comment or a blank line. Any line may begin
// with a byte order mark, since files get concatenated.
func lineWords(line string) ([]string, error) {
	if strings.Contains(line, "\x00") {
		return nil, errors.New("NUL byte in the line; save the file as UTF-8")
	}
	line = strings.Trim(strings.TrimPrefix(line, byteOrderMark), resp.Blanks)
	if !strings.HasPrefix(line, "#") {
		return splitWords(line)
	}
	if strings.Contains(line, "\r") {
		// Otherwise one comment would silently swallow a file with CR line ends.
		return nil, errors.New("carriage return inside a comment; end lines with LF or CRLF")
	}
	return nil, nil
}

func (p *parser) apply(at origin, words []string) error {
	if len(words) == 0 {
		return nil
	}
	name, args := lower(words[0]), words[1:]
	var err error
	if s := lookup(name); s != nil {
		err = p.set(s, args)
		p.origins[s] = at
	} else if name == "include" {
		err = p.include(args)
	} else {
		err = p.otherDirective(at, name, args)
	}
	if err == nil {
		return nil
	}
	return at.fail(diagnose(name, args, err))
}

// diagnose looks for the habit of another format behind an error. It cuts off a value that has been joined to the name,
// since that may be a secret.
func diagnose(word string, args []string, cause error) (name string, _ error) {
	const wrongSeparator = "put a space between a name and its value, not %+q"
	rest := strings.TrimLeft(word, alphanumeric+"-_.")
	name = strings.TrimSuffix(word, rest)
	switch separator, _ := utf8.DecodeRuneInString(rest); {
	case name == "":
		return word, cause
	case separator == ' ':
		return name, errors.New("the name must be outside the quotes")
	case rest != "":
		return name, fmt.Errorf(wrongSeparator, string(separator))
	case len(args) > 1 && args[0] == "=":
		return name, fmt.Errorf(wrongSeparator, "=")
	case slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "#") }):
		return name, fmt.Errorf("%w (a comment needs a line of its own)", cause)
	}
	return name, cause
}

func (p *parser) set(s *setting, args []string) error {
	if s.kind.list && len(args) == 1 {
		// A list may come as one quoted argument: --save "60 1000".
		var err error
		if args, err = splitWords(args[0]); err != nil {
			return err
		}
	}
	old := p.values.text[s.name]
	text, err := s.kind.parse(args, old)
	if err != nil {
		return err
	}
	// The first line replaces the default rather than adding to it.
	if _, given := p.origins[s]; s.is(cumulative) && given && old != "" && text != "" {
		text = old + " " + text
	}
	if s.name == "dir" {
		p.dirIsAbsolute = p.dirIsAbsolute || filepath.IsAbs(text)
		text = resolve(old, text)
	}
	p.values.put(s, text)
	return nil
}

func (p *parser) otherDirective(at origin, name string, args []string) error {
	i := slices.IndexFunc(directives, func(d directive) bool { return d.name == name })
	switch {
	case i < 0:
		return errors.New("unknown directive")
	case directives[i].needs != "":
		err := fmt.Errorf("%w; remove the directive to run without", directives[i].needs)
		p.unsupported = append(p.unsupported, at.fail(name, err))
	case directives[i].help != "":
		if !directives[i].accepts(len(args)) {
			return errArity
		}
		p.lines[name] = append(p.lines[name], Line{args, name, at})
	case len(args) != 1:
		return errArity
	}
	return nil
}
