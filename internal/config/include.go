package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const maxIncludeDepth = 16

func (p *parser) include(args []string) error {
	if len(args) != 1 {
		return errArity
	}
	if p.depth == maxIncludeDepth {
		return fmt.Errorf("more than %d nested includes; does a file include itself?", maxIncludeDepth)
	}
	paths, err := expand(p.values.Dir, args[0])
	if err != nil {
		return err
	}
	p.depth++
	defer func() { p.depth-- }()
	for _, path := range paths {
		if err := p.parseFile(path); err != nil {
			return err
		}
	}
	return nil
}

// expand lists, in order, the files that a shell pattern names. A pattern may
// match nothing, but a plain path stands whether or not it exists.
func expand(dir, pattern string) ([]string, error) {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{resolve(dir, pattern)}, nil
	}
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	if !filepath.IsAbs(pattern) {
		literalDir := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(dir)
		pattern = filepath.Join(literalDir, pattern)
	}
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, err
	}
	// Unlike a shell's, Go's wildcards match dot files, such as an editor's backups.
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	if !isHidden(pattern) {
		paths = slices.DeleteFunc(paths, isHidden)
	}
	return paths, nil
}
