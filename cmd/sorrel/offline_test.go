//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// serving starts a server on the data in dir.
func serving(t *testing.T, dir string, args ...string) *program {
	p := onFreePort(t, append(args, "--dir", dir)...)
	p.start()
	p.await("out", readyLine)
	return p
}

// succeeds runs the program and expects status 0 with some text in its output.
func (p *program) succeeds(text string) {
	p.t.Helper()
	if out, err := p.CombinedOutput(); err != nil || !strings.Contains(string(out), text) {
		p.t.Errorf("%v with %q, want %q", err, out, text)
	}
}

func TestDataOutlastsAKillAndIsRestoredFromABackup(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	dump := filepath.Join(dir, "dump.rdb")
	p := serving(t, dir)
	p.do(`"lib"`, "FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('one', function() return 1 end)")
	p.do("+OK", "SET", "k", "backed up")
	p.do("+OK", "SAVE")
	backup, err := os.ReadFile(dump)
	must(t, err)
	p.do("+OK", "SET", "k", "later")
	onFreePort(t, "--dir", dir).fails("locked by another process")
	command(t, "check", dir).fails("stop it first")
	must(t, p.Process.Kill())
	_ = p.Wait()

	command(t, "check", dir).succeeds("No problems found")
	p = serving(t, dir)
	p.do(`"later"`, "GET", "k")
	p.do("+OK", "FUNCTION", "FLUSH")
	p.shutdown()
	must(t, p.Wait())

	must(t, os.WriteFile(dump, backup, 0o600))
	onFreePort(t, "--dir", dir).fails("sorrel restore " + dump)
	command(t, "check", dump).succeeds("1 keys, 1 function libraries")
	command(t, "restore", dump, "--dir", dir).succeeds("sorrel-data.old-1")
	p = serving(t, dir)
	p.do(`"backed up"`, "GET", "k")
	p.do(":1", "FCALL", "one", "0")
}

func TestRootRestoresForTheOwnerOfTheData(t *testing.T) {
	t.Parallel()
	const owner = 999
	dir, source := t.TempDir(), t.TempDir()
	if err := os.Chown(dir, owner, owner); err != nil || os.Geteuid() != 0 {
		t.Skip("it needs root")
	}
	serving(t, source).do("+OK", "SAVE")
	other := filepath.Join(dir, "sorrel-data.tar")
	must(t, os.WriteFile(other, nil, 0o600))
	for range 2 { // the second sets files aside
		command(t, "restore", filepath.Join(source, "dump.rdb"), "--dir", dir).succeeds("Restored")
	}
	// The data then moves to another volume, and a link takes its place.
	data, volume := filepath.Join(dir, "sorrel-data"), filepath.Join(t.TempDir(), "data")
	checkOwners := func(dir string) {
		must(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
			if err == nil && info.Mode()&os.ModeSymlink == 0 && (ownerOf(info).Uid == owner) == (path == other) {
				t.Errorf("%s belongs to user %d", path, ownerOf(info).Uid)
			}
			return err
		}))
	}
	checkOwners(dir)
	must(t, os.Rename(data, volume))
	must(t, os.Symlink(volume, data))
	command(t, "restore", filepath.Join(source, "dump.rdb"), "--dir", dir).succeeds("Restored")
	checkOwners(dir)
	checkOwners(volume)
}

func TestCheckRepairsWhatStopsAStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := serving(t, dir, "--save", "")
	p.do("+OK", "SET", "k", "v")
	p.shutdown()
	must(t, p.Wait())
	data := filepath.Join(dir, "sorrel-data")
	must(t, os.Remove(filepath.Join(data, "manifest")))

	onFreePort(t, "--dir", dir).fails("manifest", "sorrel check --repair "+data)
	command(t, "check", data).fails("problems found: 1")
	command(t, "check", "--repair", data).succeeds("Repaired")
	serving(t, dir).do(`"v"`, "GET", "k")
}

func TestASignalStopsAScriptThatNeverEndsAndKeepsNoneOfIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := serving(t, dir, "--busy-reply-threshold", "10")
	p.do("+OK", "SET", "k", "whole")
	testkit.Dial(t, p.addr).Write(`EVAL "redis.call('SET', 'k', 'half') while true do end" 0` + "\r\n")
	p.await("out", "A script is taking long")
	must(t, p.Process.Signal(syscall.SIGTERM))
	must(t, p.Wait())
	serving(t, dir).do(`"whole"`, "GET", "k")
}
