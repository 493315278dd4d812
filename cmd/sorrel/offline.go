package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// offlineDatabases is used unless the settings say otherwise, so that a repair does not take a high number for damage.
const offlineDatabases = 1 << 16

// withStore runs work on the data of a server that is not running. args are that server's.
func withStore(args []string, work func(*persist.Store) error) error {
	settings, err := config.Load(args, os.Stdin)
	if err == nil && !settings.Given("databases") && !slices.Contains(args, "-") {
		settings, err = config.Load(append(args, "--databases", strconv.Itoa(offlineDatabases)), nil)
	}
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return explainLock(server.Offline(settings, log, persist.Disk{}, work))
}

// explainLock replaces the advice that is meant for a second server.
func explainLock(err error) error {
	if errors.Is(err, vfs.ErrLocked) {
		return fmt.Errorf("the data directory is %w. If that is its server, stop it first", vfs.ErrLocked)
	}
	return err
}

// replaceData runs a restore or a repair.
func replaceData(store *persist.Store, out io.Writer, replace func() (aside string, err error)) error {
	aside, err := keepingOwner(store.Config.Current(), replace)
	if aside != "" {
		fmt.Fprintf(out, "The files from before are in %s.\n", aside)
	}
	return err
}

// restore is "sorrel restore FILE [settings]".
func restore(args []string, out io.Writer) error {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return errors.New("usage: sorrel restore FILE [file.conf] [--setting value ...]")
	}
	return withStore(args[1:], func(store *persist.Store) error {
		err := replaceData(store, out, func() (string, error) { return store.Restore(args[0]) })
		if err == nil {
			fmt.Fprintf(out, "Restored %d keys to %s. Start the server to serve them.\n", store.Status().KeysLoaded, store.Config.Current().Dir)
		}
		return err
	})
}

// check is "sorrel check [--repair] DIR|FILE [settings]".
func check(args []string, out io.Writer) error {
	repair := slices.Contains(args, "--repair")
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--repair" })
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return errors.New("usage: sorrel check [--repair] DIR|FILE [file.conf] [--setting value ...]")
	}
	path, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return err
	case info.IsDir():
		return checkDir(path, args[1:], repair, out)
	case repair:
		return errors.New("--repair needs a data directory, not a file")
	}
	return withStore(args[1:], func(store *persist.Store) error {
		report, err := store.CheckFile(path)
		if printReport(report, out); err != nil {
			return err
		}
		return verdict(report, out)
	})
}

// checkDir takes a server's dir, or the data directory in it.
func checkDir(dir string, args []string, repair bool, out io.Writer) error {
	if name := filepath.Base(dir); name == persist.DirName || name == group.DirName {
		dir = filepath.Dir(dir)
	}
	if _, err := os.Stat(filepath.Join(dir, group.DirName)); err == nil {
		return checkNode(append(args, "--dir", dir), repair, out)
	}
	return withStore(append(args, "--dir", dir), func(store *persist.Store) error {
		report, err := store.Check()
		if printReport(report, out); err != nil {
			return err
		}
		if !repair || !report.Damaged {
			return verdict(report, out)
		}
		if err = replaceData(store, out, store.Repair); err == nil {
			fmt.Fprintln(out, "Repaired. What could not be read, as listed above, is lost.")
		}
		return err
	})
}

// checkNode is "sorrel check" for a node's directory.
func checkNode(args []string, repair bool, out io.Writer) error {
	settings, err := config.Load(args, os.Stdin)
	if err != nil {
		return err
	}
	if repair {
		return fmt.Errorf("a group's node is not repaired: move %s away, and it copies the data from the others", group.DirName)
	}
	facts, err := group.Check(vfs.OS{}, settings.Current())
	for _, fact := range facts {
		fmt.Fprintln(out, fact)
	}
	if err != nil {
		return explainLock(err)
	}
	return verdict(persist.Report{}, out)
}

func printReport(report persist.Report, out io.Writer) {
	for _, line := range slices.Concat(report.Facts, report.Problems) {
		fmt.Fprintln(out, line)
	}
	if report.Unlisted > 0 {
		fmt.Fprintf(out, "... and %d more\n", report.Unlisted)
	}
}

func verdict(report persist.Report, out io.Writer) error {
	switch count := len(report.Problems) + report.Unlisted; {
	case report.Damaged:
		return fmt.Errorf("problems found: %d. With --repair, what can be read is kept and the original files are set aside", count)
	case count > 0:
		return fmt.Errorf("problems found: %d", count)
	}
	fmt.Fprintln(out, "No problems found.")
	return nil
}
