package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
)

// profileName is where, in its own directory, each Sorrel writes a CPU profile under -write-pgo.
const profileName = "cpu.prof"

// writePGO merges the servers' profiles into one that guides the compiler. It keeps only what that needs:
// who calls whom, from which line.
func writePGO(dir, path string) error {
	names, err := filepath.Glob(filepath.Join(dir, "*", profileName))
	if err != nil {
		return err
	}
	var all []*profile.Profile
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		p, err := profile.ParseData(data)
		if err != nil {
			return fmt.Errorf("reading a server's profile: %w", err)
		}
		p.Mapping = nil
		for _, l := range p.Location {
			l.Mapping, l.Address = nil, 0
		}
		for _, f := range p.Function {
			f.Filename = ""
		}
		all = append(all, p)
	}
	merged, err := profile.Merge(all)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := merged.Write(&out); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}
