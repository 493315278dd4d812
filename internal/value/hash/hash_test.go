package hash

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

type field struct {
	name, text string
	deadline   int64
}

// model is a hash as a plain slice, in the order of the packed forms.
type model struct {
	fields   []field
	encoding string
	limits   Limits
}

func (m *model) index(name string) int {
	return slices.IndexFunc(m.fields, func(f field) bool { return f.name == name })
}

func (m *model) set(name, text string, deadline int64) (added bool) {
	if i := m.index(name); i >= 0 {
		m.fields[i].text = text
	} else {
		m.fields, added = append(m.fields, field{name, text, NoDeadline}), true
	}
	if deadline != KeepDeadline {
		m.setDeadline(name, deadline)
	}
	if len(m.fields) > m.limits.Fields || max(len(name), len(text)) > m.limits.Bytes {
		m.encoding = "hashtable"
	}
	return added
}

func (m *model) setDeadline(name string, deadline int64) {
	i := m.index(name)
	f := m.fields[i]
	if f.deadline == NoDeadline && deadline == NoDeadline {
		return
	}
	m.allowDeadlines()
	m.fields, f.deadline = slices.Delete(m.fields, i, i+1), deadline
	i = slices.IndexFunc(m.fields, func(other field) bool { return other.deadline == NoDeadline || other.deadline >= deadline })
	if i < 0 || deadline == NoDeadline {
		i = len(m.fields)
	}
	m.fields = slices.Insert(m.fields, i, f)
}

func (m *model) allowDeadlines() {
	if m.encoding == "listpack" {
		m.encoding = "listpackex"
	}
}

func (m *model) remove(matches func(field) bool) (names []string) {
	m.fields = slices.DeleteFunc(m.fields, func(f field) bool {
		if matches(f) {
			names = append(names, f.name)
		}
		return matches(f)
	})
	return names
}

// trial runs random operations on a hash and a model.
type trial struct {
	*testing.T
	*rand.Rand
	env   *value.Env
	body  *value.Loose
	model model
	names int // how many there are to choose from
	now   int64
}

func newTrial(t *testing.T, seed uint64, names int, limits Limits) *trial {
	t.Helper()
	r := &trial{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), names: names, now: 1_700_000_000_000}
	r.env = valuetest.NewEnv(t)
	r.body, r.model = r.loose(Empty()), model{encoding: "listpack", limits: limits}
	t.Cleanup(func() { Type{}.Free(r.env, r.body.Bytes()) })
	return r
}

func (r *trial) loose(body []byte) *value.Loose {
	b := value.NewLoose(r.env)
	copy(b.Resize(len(body)), body)
	return b
}

func (r *trial) name() string {
	n := r.IntN(r.names)
	return [...]string{"", "f", "-"}[n%3] + strconv.Itoa(n)
}

func (r *trial) text() string {
	switch n := r.IntN(400); {
	case n == 0:
		return strings.Repeat("x", []int{63, 64, 65, 300, roomyValueBytes - 1, roomyValueBytes, 8192, 70_000}[r.IntN(8)])
	case n < 150:
		return strconv.FormatInt(r.Int64()>>r.IntN(64), 10)
	}
	return fmt.Sprintf("%016x", r.Uint64())[:r.IntN(12)]
}

// deadline is often equal to an earlier one, and sometimes past what the time index can tell apart.
func (r *trial) deadline() int64 {
	return [...]int64{NoDeadline, r.now - r.now%50 + 50*r.Int64N(20) + 50, r.now + r.Int64N(1<<33), MaxDeadline}[r.IntN(4)]
}

func (r *trial) step(withDeadlines bool) {
	h, m, name := Open(r.body), &r.model, r.name()
	switch n := r.IntN(100); {
	case n < 55:
		text, deadline := r.text(), int64(-r.IntN(2))
		if withDeadlines && n < 25 {
			deadline = r.deadline()
		}
		if got, want := h.Set([]byte(name), []byte(text), deadline, m.limits), m.set(name, text, deadline); got != want {
			r.Fatalf("Set(%q) = %v", name, got)
		}
	case n < 75:
		if got := h.Delete([]byte(name)); got != (m.remove(func(f field) bool { return f.name == name }) != nil) {
			r.Fatalf("Delete(%q) = %v", name, got)
		}
	case n < 95 && withDeadlines && m.index(name) >= 0:
		deadline := r.deadline()
		h.SetDeadline([]byte(name), deadline)
		m.allowDeadlines()
		m.setDeadline(name, deadline)
	case n >= 97:
		r.pass(r.Int64N(60))
	}
	r.checkField(name)
}

// pass moves the clock on, and removes what falls due.
func (r *trial) pass(millis int64) {
	r.now += millis
	var got []string
	for (Type{}).Due(r.body.Bytes()) <= r.now {
		Type{}.Expire(r.body, r.now, 3, func(name []byte) { got = append(got, string(name)) })
	}
	want := r.model.remove(func(f field) bool { return f.deadline != NoDeadline && f.deadline < r.now })
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		r.Fatalf("%q expired, want %q", got, want)
	}
}

func (r *trial) compact() {
	r.env.BeginCompaction()
	r.env.Flush()
	for cursor := (Type{}).Compact(r.env, r.body.Bytes(), 0); cursor != 0; {
		r.step(false)
		cursor = Type{}.Compact(r.env, r.body.Bytes(), cursor)
	}
	r.env.Flush()
	r.env.EndCompaction()
}

// clone goes on with a copy, and frees the original.
func (r *trial) clone() {
	original := r.body.Bytes()
	r.body = r.loose(original)
	Type{}.Clone(r.env, r.body.Bytes())
	Type{}.Free(r.env, original)
}

func (r *trial) checkField(name string) {
	var want field
	i := r.model.index(name)
	if i >= 0 {
		want = r.model.fields[i]
	}
	h := Open(r.body)
	text, found := h.Get([]byte(name), new(packed.Buffer))
	deadline, timeFound := h.Deadline([]byte(name))
	if found != (i >= 0) || timeFound != found || string(text) != want.text || deadline != want.deadline {
		r.Fatalf("%q is %q until %d (found: %v, %v), want %v", name, text, deadline, found, timeFound, want)
	}
	if got := (Type{}).Encoding(h.body); got != r.model.encoding || h.Len() != len(r.model.fields) {
		r.Fatalf("a %s of %d, want a %s of %d", got, h.Len(), r.model.encoding, len(r.model.fields))
	}
}

func (r *trial) checkAll() {
	var (
		bufs           Buffers
		listed, placed []field
	)
	h, want := Open(r.body), slices.Clone(r.model.fields)
	note := func(to *[]field, name, text []byte) {
		deadline, _ := h.Deadline(name)
		*to = append(*to, field{string(name), string(text), deadline})
	}
	if t, ok := h.Table(); ok {
		for name, text := range h.Large() {
			note(&listed, name, text)
		}
		for at := range t.All() {
			_, text := h.At(at, &bufs)
			note(&placed, h.NameAt(at, &bufs.Name), text)
		}
		for _, fields := range [][]field{listed, placed, want} {
			slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
		}
	} else {
		fields := h.Reader()
		for i := range h.Len() {
			name, text := fields.Next(&bufs)
			note(&listed, name, text)
			name, text = h.At(h.Skip(0, i), &bufs)
			note(&placed, name, text)
		}
	}
	if !slices.Equal(listed, want) || !slices.Equal(placed, want) {
		r.Fatalf("listed %v\nplaced %v\nwant %v", listed, placed, want)
	}
}

func TestAgainstModel(t *testing.T) {
	for _, c := range []struct {
		name                string
		seeds, names, steps int
		limits              Limits
	}{
		{"soon large", 40, 14, 400, Limits{9, 64}},
		{"default limits", 10, 60, 2000, Limits{512, 64}},
		{"always packed", 5, 60, 2000, Limits{512, 1 << 20}},
		{"past the tiny form", 10, 600, 6000, Limits{512, 1 << 20}},
		{"never packed", 5, 5, 1000, Limits{}},
		{"several segments", 1, 5000, 20_000, Limits{512, 1 << 20}},
	} {
		for seed := range c.seeds {
			t.Run(fmt.Sprint(c.name, "/", seed), func(t *testing.T) {
				r := newTrial(t, uint64(seed), c.names, c.limits)
				plainSteps := r.IntN(c.steps / 3)
				for i := range c.steps {
					if r.step(i >= plainSteps); i%(c.steps/20) == 0 {
						[]func(){r.compact, r.clone}[r.IntN(2)]()
						r.checkAll()
					}
				}
				for _, millis := range []int64{1000, 1 << 30, 1 << 32, MaxDeadline} {
					r.pass(millis)
					r.compact()
					r.checkAll()
				}
			})
		}
	}
}

func TestPartialBodyHasNoDueTimeOrIndex(t *testing.T) {
	for _, f := range []form{timed, large} {
		body := []byte{byte(f), 0, 0, 0, 0, 0}
		for n := range len(body) + 1 {
			if due := (Type{}).Due(body[:n]); due <= MaxDeadline {
				t.Errorf("form %d, %d bytes: due at %d", f, n, due)
			}
			if Index(body[:n]) != nil {
				t.Errorf("form %d, %d bytes: has an index", f, n)
			}
		}
	}
}
