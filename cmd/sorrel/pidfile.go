package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/sorreldb/sorrel/internal/config"
)

// writePidFile only warns of a failure, as Redis does: the stock redis.conf
// names a path that only root can write.
func writePidFile(cfg *config.Values, log *slog.Logger) (remove func()) {
	if cfg.PidFile == "" {
		return func() {}
	}
	path := inDir(cfg, cfg.PidFile)
	if err := os.WriteFile(path, fmt.Appendln(nil, os.Getpid()), 0o644); err != nil {
		log.Warn("Cannot write the PID file", "error", err)
		return func() {}
	}
	return func() {
		if err := os.Remove(path); err != nil {
			log.Warn("Cannot remove the PID file", "error", err)
		}
	}
}

// inDir makes path absolute, so that it outlasts a CONFIG SET of dir.
func inDir(cfg *config.Values, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cfg.Dir, path)
}
