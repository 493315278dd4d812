package main

import (
	"fmt"
	"os"
	"runtime/debug"
)

// A logFile appends to whichever file is at its path, so that logrotate can
// rename the old one and send no signal. It stays open until the process ends.
type logFile struct {
	path string
	file *os.File
}

func openLogFile(path string) (*logFile, error) {
	l := &logFile{path: path}
	if err := l.reopen(); err != nil {
		return nil, fmt.Errorf("logfile: %w", err)
	}
	return l, nil
}

func (l *logFile) reopen() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if l.file != nil {
		_ = l.file.Close()
	}
	l.file = file
	// A daemon has no standard error for a crash report to go to.
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}

func (l *logFile) Write(line []byte) (int, error) {
	if l.moved() {
		_ = l.reopen() // if this fails, the old file is better than none
	}
	return l.file.Write(line)
}

func (l *logFile) moved() bool {
	atPath, err := os.Stat(l.path)
	if err != nil {
		return true
	}
	open, err := l.file.Stat()
	return err != nil || !os.SameFile(atPath, open)
}
