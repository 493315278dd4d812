package vfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func contents(files FS, name string) string {
	data, err := ReadFile(files, name, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return "missing"
	}
	return string(data)
}

func TestBothFileSystemsAgree(t *testing.T) {
	dir := t.TempDir()
	for name, files := range map[string]FS{"os": OS{}, "mem": NewMem(dir)} {
		t.Run(name, func(t *testing.T) {
			a, b, sub := filepath.Join(dir, "a"), filepath.Join(dir, "b"), filepath.Join(dir, "sub")
			must(t, Replace(files, a, text("one")))
			must(t, files.Link(a, b))
			must(t, WriteFile(files, a, text("two")))
			if got := contents(files, a) + contents(files, b); got != "twoone" {
				t.Errorf("creating a file changed its other name: %q", got)
			}
			must(t, files.Mkdir(sub))
			if err := files.Mkdir(sub); !errors.Is(err, fs.ErrExist) {
				t.Errorf("a second Mkdir: %v", err)
			}
			must(t, files.Remove(b))
			if names, err := files.List(dir); !slices.Equal(names, []string{"a", "sub"}) {
				t.Errorf("List: %q, %v", names, err)
			}

			lock, err := files.Lock(sub)
			must(t, err)
			if _, err := files.Lock(sub); !errors.Is(err, ErrLocked) {
				t.Errorf("a second Lock: %v", err)
			}
			must(t, lock.Close())

			f, err := files.Update(a)
			must(t, err)
			f.Direct(true)
			_, err = f.WriteAt([]byte("o"), 1)
			must(t, errors.Join(err, f.Refresh(), f.Close()))
			if got := contents(files, a); got != "too" {
				t.Errorf("after an unaligned direct write: %q", got)
			}
		})
	}
}

func TestPowerCutKeepsOnlyWhatWasSynced(t *testing.T) {
	m := NewMem("/d")
	must(t, WriteFile(m, "/d/f", text(strings.Repeat("a", 1024))))
	if got := contents(m.Kill().PowerCut(nil), "/d/f"); got != "missing" {
		t.Errorf("a name survived without a sync: %.9q", got)
	}
	must(t, m.SyncDir("/d"))
	f, _ := m.Update("/d/f")
	_, err := f.WriteAt(bytes.Repeat([]byte("b"), 1024), 0)
	must(t, err)
	seen := map[string]bool{}
	for seed := range uint64(200) {
		got := contents(m.PowerCut(rand.New(rand.NewPCG(seed, 0))), "/d/f")
		seen[got[:1]+got[511:513]+got[1023:]] = true
	}
	if len(seen) != 4 || !seen["aaaa"] || !seen["aabb"] || !seen["bbaa"] || !seen["bbbb"] {
		t.Errorf("two sectors came back as %v", seen)
	}
}

func TestReplaceIsAtomic(t *testing.T) {
	m, random := NewMem("/d"), rand.New(rand.NewPCG(1, 1))
	must(t, Replace(m, "/d/f", text("old")))
	m.SetHook(func(op Op, _ string) error {
		for range 50 {
			if got := contents(m.PowerCut(random), "/d/f"); got != "old" && got != "new" {
				t.Errorf("before %s: %q", op, got)
			}
		}
		return nil
	})
	must(t, Replace(m, "/d/f", text("new")))
	if got := contents(m.PowerCut(nil), "/d/f"); got != "new" {
		t.Errorf("afterwards: %q", got)
	}
}

func TestAFailedSyncLosesDataThatCanStillBeRead(t *testing.T) {
	m := NewMem("/d")
	must(t, Replace(m, "/d/f", text("old")))
	f, _ := m.Update("/d/f")
	_, err := f.WriteAt([]byte("new"), 0)
	must(t, err)
	m.SetHook(func(Op, string) error { return syscall.EIO })
	if err := f.Sync(); !errors.Is(err, syscall.EIO) {
		t.Fatal(err)
	}
	m.SetHook(nil)
	must(t, f.Sync())
	cached := contents(m, "/d/f")
	must(t, f.Refresh())
	if got := contents(m, "/d/f"); cached != "new" || got != "old" {
		t.Errorf("%q in the cache, %q on the disk", cached, got)
	}
}

func TestAFullDiskKeepsNoHalfFile(t *testing.T) {
	m := NewMem("/d")
	m.SetCapacity(4)
	if err := Replace(m, "/d/f", text("12345")); !IsFull(err) || m.Used() != 0 {
		t.Errorf("%v, with %d bytes used", err, m.Used())
	}
}
