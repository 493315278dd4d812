//go:build unix

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
)

// keepingOwner runs work that writes a server's files, and may set the old ones aside. If root does that, as under sudo, it
// then gives them to the user who had the data, whose server could not read them otherwise.
func keepingOwner(cfg *config.Values, work func() (aside string, err error)) (aside string, err error) {
	dir, err := os.OpenRoot(cfg.Dir)
	if err != nil {
		return work()
	}
	defer dir.Close()
	// The data directory may be a link to another volume. It is held open, so the owner stays that of the files given back.
	data, dataName := dir, persist.DirName
	if existing, err := os.OpenRoot(filepath.Join(cfg.Dir, persist.DirName)); err == nil {
		defer existing.Close()
		data, dataName = existing, "."
	}
	before, err := data.Stat(".")
	if err != nil || os.Geteuid() != 0 || ownerOf(before).Uid == 0 {
		return work()
	}
	aside, err = work()
	to := ownerOf(before)
	failure := errors.Join(give(data, dataName, to), give(dir, cfg.DBFilename, to))
	if aside != "" {
		failure = errors.Join(failure, give(dir, filepath.Base(aside), to))
	}
	if failure != nil {
		err = errors.Join(err, fmt.Errorf("giving the files in %s back to user %d: %w", cfg.Dir, to.Uid, failure))
	}
	return aside, err
}

func ownerOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

// give changes the owner of a file, if it exists, or of a directory and its files. It follows no link, since they are another user's.
func give(root *os.Root, name string, to *syscall.Stat_t) error {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var entries []fs.DirEntry
	if info.IsDir() {
		entries, err = fs.ReadDir(root.FS(), name)
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			err = errors.Join(err, root.Lchown(filepath.Join(name, entry.Name()), int(to.Uid), int(to.Gid)))
		}
	}
	return errors.Join(err, root.Lchown(name, int(to.Uid), int(to.Gid)))
}
