//go:build !unix

package main

import (
	"errors"
	"os/exec"
)

var errNeedsUnix = errors.New("only Unix systems support this")

func startDetached(*exec.Cmd) error { return errNeedsUnix }

func suspendSelf() error { return errNeedsUnix }
