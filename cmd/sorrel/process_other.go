//go:build !unix

package main

import (
	"errors"
	"math"
	"os/exec"

	"github.com/sorreldb/sorrel/internal/config"
)

var errNeedsUnix = errors.New("only Unix systems support this")

func startDetached(*exec.Cmd) error { return errNeedsUnix }

func openFileLimit() int { return math.MaxInt }

func suspendSelf() error { return errNeedsUnix }

func keepingOwner(_ *config.Values, work func() (string, error)) (string, error) { return work() }
