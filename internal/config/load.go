package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Load reads the configuration that redis-server would for the same arguments
// (those after the program's name): the file, then stdin if "-" asks for it,
// then the flags. It judges only syntax and ranges, so call [Store.Check]
// before serving.
func Load(args []string, stdin io.Reader) (*Store, error) {
	line, err := parseArgs(args)
	if err != nil {
		return nil, err
	}
	workDir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	store := &Store{startDir: resolve(workDir, ".")}
	p := newParser(store.startDir)
	if line.file != "" {
		if store.file, err = filepath.Abs(line.file); err != nil {
			return nil, fmt.Errorf("finding %s: %w", line.file, err)
		}
		if err := p.parseFile(store.file); err != nil {
			return nil, err
		}
	}
	if line.stdin && stdin != nil {
		if err := p.parseReader("standard input", stdin); err != nil {
			return nil, err
		}
	}
	for _, words := range line.directives {
		if err := p.apply(origin{source: commandLineName}, words); err != nil {
			return nil, err
		}
	}
	store.current.Store(p.values)
	store.origins, store.unsupported = p.origins, p.unsupported
	store.lines, store.aclFile = p.lines, p.values.Path(p.values.ACLFile)
	return store, nil
}
