package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// resolve interprets path as a process working in dir would. Redis enters each
// dir as it reads it, so later relative paths depend on it.
func resolve(dir, path string) string {
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	}
	return filepath.Clean(path)
}

// enterableDir resolves path and fails unless it is a directory.
func enterableDir(v *Values, path string) (string, error) {
	path = resolve(v.Dir, path)
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		err = syscall.ENOTDIR
	}
	if err != nil {
		return "", systemError(err)
	}
	return path, nil
}

// systemError words err as C's strerror does: no path, and a capital first.
func systemError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	text := err.Error()
	return replyError(strings.ToUpper(text[:1]) + text[1:])
}
