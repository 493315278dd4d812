package image

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
)

// maxManifestBytes limits the list of a Redis's append-only files.
const maxManifestBytes = 16 << 20

// parseManifest returns the names of the files that make up Redis's log, in order. A line is pairs of words: the
// file's name, its number, and whether it is the base (b), an increment (i) or history (h).
func parseManifest(text []byte) (names []string, err error) {
	var base, increments []string
	var last int64
	n := 0
	for line := range bytes.Lines(text) {
		if n++; line[0] == '#' {
			continue
		}
		name, kind, sequence, err := parseManifestLine(line)
		switch {
		case err != nil:
		case kind == "b" && base == nil:
			base = []string{name}
		case kind == "i" && sequence > last:
			increments, last = append(increments, name), sequence
		case kind != "h":
			err = errors.New("the file is out of order, or of an unknown type")
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n, err)
		}
	}
	if n == 0 {
		return nil, errors.New("it is empty")
	}
	return append(base, increments...), nil
}

func parseManifestLine(line []byte) (name, kind string, sequence int64, err error) {
	line, whole := bytes.CutSuffix(line, []byte("\n"))
	words, ok := resp.SplitWords(line, nil)
	for ok = ok && whole && len(words)%2 == 0; ok && len(words) > 0; words = words[2:] {
		switch strings.ToLower(string(words[0])) {
		case "file":
			name = string(words[1])
		case "type":
			kind = string(words[1])
		case "seq":
			sequence, _ = number.ParseInt(words[1])
		}
	}
	switch {
	case !ok || name == "" || kind == "" || sequence == 0:
		err = errors.New("it does not give a file, a seq and a type")
	case strings.ContainsAny(name, `/\`) || name == "..":
		err = fmt.Errorf("%q is a path, and not a file's name", name)
	}
	return name, kind, sequence, err
}
