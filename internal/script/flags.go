package script

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/resp"
)

// Flags is what a Program declares about itself.
type Flags uint8

// The flags, in the order that FUNCTION LIST shows them.
const (
	NoWrites Flags = 1 << iota
	AllowOOM
	AllowStale
	NoCluster
	AllowCrossSlotKeys

	// Undeclared marks a script without a shebang, of which nothing is known until it runs.
	Undeclared
)

func flagNames() []string {
	return []string{"no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"}
}

// Names returns the declared flags.
func (f Flags) Names() (names []string) {
	for i, name := range flagNames() {
		if f>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return names
}

// add sets the flag with a name, and reports whether there is one.
func (f *Flags) add(name string) bool {
	i := slices.Index(flagNames(), name)
	if i >= 0 {
		*f |= 1 << i
	}
	return i >= 0
}

const shebang = "#!"

// cutShebang splits off a source's first line. The body keeps the line break, so that lines keep their numbers.
func cutShebang(source string) (line, body string, found bool) {
	end := strings.IndexByte(cString(source), '\n')
	if end < 0 {
		return "", "", false
	}
	return source[:end], source[end:], true
}

func splitShebang(line string) (words []string, ok bool) {
	split, ok := resp.SplitWords([]byte(line), nil)
	for _, word := range split {
		words = append(words, string(word))
	}
	return words, ok
}

// DeclaresNoWrites reports whether a script's first line has the flag no-writes. It compiles nothing.
func DeclaresNoWrites(source []byte) bool {
	flags, _, err := parseScript(string(source[:bytes.IndexByte(source, '\n')+1]))
	return err == nil && flags&NoWrites != 0
}

// parseScript returns a script's flags, and its Lua.
func parseScript(source string) (flags Flags, body string, err error) {
	if !strings.HasPrefix(source, shebang) {
		return Undeclared, source, nil
	}
	line, body, found := cutShebang(source)
	if !found {
		return 0, "", replyError("ERR Invalid script shebang")
	}
	words, ok := splitShebang(line)
	if !ok {
		return 0, "", replyError("ERR Invalid engine in script shebang")
	}
	if words[0] != shebang+"lua" {
		return 0, "", errorf("ERR Unexpected engine in script shebang: %s", words[0])
	}
	for _, word := range words[1:] {
		list, isFlags := strings.CutPrefix(word, "flags=")
		if !isFlags {
			return 0, "", errorf("ERR Unknown lua shebang option: %s", word)
		}
		for name := range strings.SplitSeq(list, ",") {
			if list != "" && !flags.add(name) {
				return 0, "", errorf("ERR Unexpected flag in script shebang: %s", name)
			}
		}
	}
	return flags, body, nil
}

const errLibraryName replyError = "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"

// parseLibrary returns a library's name, and its Lua.
func parseLibrary(source string) (name, body string, err error) {
	if !strings.HasPrefix(source, shebang) {
		return "", "", replyError("ERR Missing library metadata")
	}
	line, body, found := cutShebang(source)
	words, ok := splitShebang(line)
	if !found || !ok {
		return "", "", replyError("ERR Invalid library metadata")
	}
	const option = "name="
	for i, word := range words[1:] {
		if !strings.HasPrefix(lower(word), option) {
			return "", "", errorf("ERR Invalid metadata value given: %s", word)
		}
		if i > 0 {
			return "", "", replyError("ERR Invalid metadata value, name argument was given multiple times")
		}
		name = word[len(option):]
	}
	switch engine := words[0][len(shebang):]; {
	case len(words) == 1:
		return "", "", replyError("ERR Library name was not given")
	case !isName(name):
		return "", "", errLibraryName
	case lower(engine) != "lua":
		return "", "", errorf("ERR Engine '%s' not found", engine)
	}
	return name, body, nil
}

func isName(name string) bool {
	return name != "" && strings.Trim(lower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// lower folds ASCII only, as Redis does.
func lower(text string) string { return string(appendLower(nil, []byte(text))) }

func appendLower(dst, text []byte) []byte {
	for _, c := range text {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
