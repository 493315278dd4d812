//go:build unix

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
)

// keepingOwner runs work that writes a server's files. If root does that, as under sudo, it then gives them to the user who
// had the data, whose server could not read them otherwise.
func keepingOwner(cfg *config.Values, work func() error) error {
	before, err := os.Stat(filepath.Join(cfg.Dir, persist.DirName))
	if err != nil {
		before, err = os.Stat(cfg.Dir)
	}
	if err != nil || os.Geteuid() != 0 || ownerOf(before).Uid == 0 {
		return work()
	}
	err = work()
	if failure := giveData(cfg, ownerOf(before)); failure != nil {
		return errors.Join(err, fmt.Errorf("giving the files in %s back to user %d: %w", cfg.Dir, ownerOf(before).Uid, failure))
	}
	return err
}

func ownerOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

// giveData follows no link, since the directory is another user's.
func giveData(cfg *config.Values, to *syscall.Stat_t) error {
	root, err := os.OpenRoot(cfg.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case name == cfg.DBFilename || strings.HasPrefix(name, persist.DirName):
			return root.Lchown(name, int(to.Uid), int(to.Gid))
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}
