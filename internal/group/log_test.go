package group

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func openTestLog(t *testing.T, disk *vfs.Mem) *raftLog {
	l := &raftLog{dir: &directory{files: disk, path: "/data/" + DirName}, keptBytes: 2000}
	_, err := l.open(journal.Options{
		MinSegmentBytes: 4 * vfs.BlockBytes, MaxSegmentBytes: 4 * vfs.BlockBytes,
		Progress: func(int64) {}, Committed: func(time.Duration) {}, Failed: func(error) {}, Starved: func(error) {},
	})
	must(t, err)
	return l
}

// TestLogKeepsWhatWasSynced compares a log with a slice, through overwrites, compactions, installs and power cuts.
func TestLogKeepsWhatWasSynced(t *testing.T) {
	random, disk := rand.New(rand.NewPCG(*seed, 0)), vfs.NewMem("/data")
	l, want := openTestLog(t, disk), []raftpb.Entry{{}} // by index
	state := raftpb.HardState{Term: 1}
	for range 1500 {
		switch now := l.view(); random.IntN(20) {
		case 0:
			state.Term, state.Vote = state.Term+1, random.Uint64N(5)
			want = want[:now.committed+1+random.Uint64N(now.last-now.committed+1)]
			fallthrough
		default:
			e := raftpb.Entry{Term: state.Term, Index: uint64(len(want)), Data: bytes.Repeat([]byte{entryFrames, byte(len(want))}, 1+random.IntN(300))}
			want, state.Commit = append(want, e), now.committed
			must(t, l.journal.Sync(l.append(state, []raftpb.Entry{e})))
		case 1, 2, 3, 4:
			must(t, l.commit(want[now.committed+1:now.committed+1+random.Uint64N(now.last-now.committed+1)]))
		case 5:
			if random.IntN(4) == 0 && now.committed > 0 {
				must(t, l.compact(0, now.snapshot.Index+random.Uint64N(now.committed-now.snapshot.Index+1), 0))
			} else if random.IntN(10) == 0 && now.last > 0 {
				want = append(want, raftpb.Entry{Term: state.Term})
				must(t, l.install(&snapshotMeta{Index: now.last + 1, Term: state.Term}, func(*manifest) {}))
			}
		case 6:
			disk = disk.PowerCut(random)
			_, _ = l.journal.Close()
			if l = openTestLog(t, disk); now.last > 0 && (l.state.Term != state.Term || l.state.Vote != state.Vote || l.state.Commit > now.committed) {
				t.Fatalf("the state is %v, not %v", l.state, state)
			}
		case 7:
			reader := &storage{raftLog: l, node: &Node{}}
			for index := l.base + 1; index < uint64(len(want)); {
				entries, err := reader.Entries(index, uint64(len(want)), math.MaxUint64)
				must(t, err)
				if !slices.EqualFunc(entries, want[index:][:len(entries)], func(a, b raftpb.Entry) bool { return a.String() == b.String() }) {
					t.Fatalf("the entries from %d differ", index)
				}
				index += uint64(len(entries))
			}
		}
		if l.view().last+1 != uint64(len(want)) {
			t.Fatalf("the log ends at %d, not %d", l.view().last, len(want)-1)
		}
	}
	_, err := l.journal.Close()
	must(t, err)
}

func TestDamageIsNamed(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 1)
	g.do("SET", "saved", "1")
	g.do("SAVE")
	g.do("SET", "logged", "needle")
	m := g.machines[0]
	log := m.node.dir.current()
	g.stop(0)
	settings, sound := g.settings(m).Current(), m.Disk
	facts, err := Check(sound, settings)
	must(t, err)
	contains(t, strings.Join(facts, "\n"), "1 keys")

	for name, near := range map[string]string{manifestName: "node", fmt.Sprintf(snapshotName, log.Snapshot.Number): "saved", "journal-00000001.log": "needle"} {
		for _, missing := range []bool{false, true} {
			m.Disk = sound.Kill()
			path := filepath.Join(m.Dir, DirName, name)
			text, err := vfs.ReadFile(m.Disk, path, 1<<20)
			must(t, err)
			text[bytes.Index(text, []byte(near))] ^= 1
			if must(t, m.Disk.Remove(path)); !missing {
				must(t, vfs.WriteFile(m.Disk, path, func(w io.Writer) error { return binary.Write(w, binary.LittleEndian, text) }))
			}
			_, err = Check(m.Disk, settings)
			if damage, ok := errors.AsType[*journal.Damage](err); !ok || damage.File != path {
				t.Errorf("checking with a bad %s: %v", name, err)
			}
			if err := g.tryStart(0); err != nil {
				contains(t, err.Error(), path)
			} else {
				contains(t, g.failure(0), path)
				g.kill(0)
			}
		}
	}
}

func TestNewerManifestIsRefused(t *testing.T) {
	text := []byte("sorrel-group 2\nanything\n")
	_, err := parseManifest("manifest", append(text, checksum(text)...))
	if _, newer := errors.AsType[*journal.NewerFormat](err); !newer {
		t.Error(err)
	}
}

type ignoredFrames struct{ persist.Replayer }

func (ignoredFrames) Frame([]byte) error { return nil }
func (ignoredFrames) Expect([][]byte)    {}
func (ignoredFrames) Pause()             {}

// FuzzRecords reads anything as a manifest, and as a record of the log. One that passes must survive being written.
func FuzzRecords(f *testing.F) {
	f.Add(manifest{Node: 1}.encode())
	f.Add(logged{state: raftpb.HardState{Term: 2, Vote: 3}}.append(nil))
	for _, data := range []string{"\x01\x01a", "\x02\x05ab", "\x03a", "\x04{}"} {
		f.Add(logged{entry: raftpb.Entry{Term: 1, Index: 1, Data: []byte(data)}}.append(nil))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		_, _ = parseManifest("manifest", append(slices.Clip(frame), checksum(frame)...))
		record, err := parseLogged(frame)
		if err != nil {
			return
		}
		if again, err := parseLogged(record.append(nil)); err != nil || !reflect.DeepEqual(again, record) {
			t.Errorf("%v became %v: %v", record, again, err)
		}
		if _ = (&replay{replayer: ignoredFrames{}}).apply([]raftpb.Entry{record.entry}); concernsRoster(record.entry) {
			_, _ = new(roster).after(record.entry)
		}
	})
}
