package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

func pairs(line string) []Pair {
	var all []Pair
	for pair := range slices.Chunk(strings.Fields(line), 2) {
		all = append(all, Pair{pair[0], pair[1]})
	}
	return all
}

func mustSet(t *testing.T, st *Store, pairs ...Pair) {
	t.Helper()
	if err := st.Set(pairs); err != nil {
		t.Error(err)
	}
}

func TestFailedHookRollsBack(t *testing.T) {
	st := mustLoad(t)
	var calls []string
	st.OnChange(func(old, next *Values) error {
		calls = append(calls, fmt.Sprint(old.Hz, ">", next.Hz))
		return nil
	})
	st.OnChange(func(_, _ *Values) error { return errors.New("no luck") })
	before := st.Current()
	wantError(t, st.Set(pairs("hz 20 PORT 1")), "argument 'port') - Unable to listen on this port. Check server logs.")
	if want := []string{"10>20", "20>10"}; !slices.Equal(calls, want) {
		t.Errorf("the first hook saw %v, want %v", calls, want)
	}
	wantError(t, st.Set(pairs("port 6379 bind ::1")), "argument 'bind') - Failed to bind to specified addresses.")
	wantError(t, st.Set(pairs("timeout 0 hz 20")), "argument 'hz') - no luck")
	mustSet(t, st, Pair{"hz", "10"}) // no change, so no hook
	if st.Current() != before || before.Hz != 10 {
		t.Errorf("values changed to %+v", st.Current())
	}
}

func TestProtectedSettings(t *testing.T) {
	dir := resolve("", t.TempDir())
	for access, want := range map[string][2]bool{"no": {false, false}, "local": {false, true}, "yes": {true, true}} {
		st := mustLoad(t, "--enable-protected-configs", access)
		change := []Pair{{"dir", dir}}
		got := [2]bool{st.Set(change) == nil, st.SetLocal(change) == nil}
		if got != want || (st.Current().Dir == dir) != want[1] {
			t.Errorf("%s: remote and local were allowed %v, dir is %s", access, got, st.Current().Dir)
		}
	}
	st := mustLoad(t, "--enable-protected-configs", "yes")
	wantError(t, st.Set([]Pair{{"dir", write(t, dir, "file", "")}}), "argument 'dir') - Not a directory")
}

func TestConcurrentChangesAreAtomic(t *testing.T) {
	st := mustLoad(t, "--timeout", "10")
	var wg sync.WaitGroup
	for n := range 8 {
		wg.Go(func() {
			for range 100 {
				mustSet(t, st, pairs(fmt.Sprintf("hz %d timeout %[1]d", n+1))...)
				if v := st.Current(); v.Hz != v.Timeout {
					t.Errorf("saw hz %d with timeout %d", v.Hz, v.Timeout)
				}
			}
		})
	}
	wg.Wait()
}
