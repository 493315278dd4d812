package spec

import "slices"

// KeyForm is how a KeySpec tells where its keys end.
type KeyForm uint8

// The forms, which COMMAND INFO calls "range", "keynum" and "unknown".
const (
	Range   KeyForm = iota // by Last and Limit
	Counted                // by a count that comes just before the keys
	Unknown                // in no way that a client can be told
)

// KeySpec describes one run of key arguments. The constructors build it; the
// fields are exported for COMMAND INFO.
type KeySpec struct {
	Flags KeyFlags
	Form  KeyForm

	// The run begins at Index or, if there is a Keyword, just after its first
	// occurrence from Index on. A negative Index searches back from the end.
	Index   int
	Keyword string

	Last  int // the last key: relative to the first, or to the end if negative
	Step  int // the distance between keys
	Limit int // if not 0, only 1/Limit of the remaining arguments are keys

	locate func(args [][]byte) (first, last int)
	plain  []plainUse
}

// plainUse holds the flags that apply when no option makes a command do more.
type plainUse struct {
	flags   KeyFlags
	from    int
	options []string
}

// Key is one key at a fixed position.
func Key(at int, flags KeyFlags) KeySpec { return KeysFrom(at, at, 1, flags) }

// KeysFrom is every step-th argument from first to last. A last of -1 is the
// final argument, and -2 the one before it.
func KeysFrom(first, last, step int, flags KeyFlags) KeySpec {
	if last >= 0 {
		last -= first
	}
	return KeySpec{Flags: flags, Index: first, Last: last, Step: step}
}

// CountedKeys is a count at a fixed position, followed by that many keys.
func CountedKeys(at int, flags KeyFlags) KeySpec {
	return KeySpec{Flags: flags, Form: Counted, Index: at, Step: 1}
}

// CountedPairs is CountedKeys with a value after each key.
func CountedPairs(at int, flags KeyFlags) KeySpec {
	return KeySpec{Flags: flags, Form: Counted, Index: at, Step: 2}
}

// KeyAfter is one key after a keyword, which is sought from position from.
func KeyAfter(keyword string, from int, flags KeyFlags) KeySpec {
	return KeySpec{Flags: flags, Keyword: keyword, Index: from, Step: 1}
}

// KeysAfter is all the arguments after a keyword, or with a limit of 2 the first
// half of them.
func KeysAfter(keyword string, from, limit int, flags KeyFlags) KeySpec {
	return KeySpec{Flags: flags, Keyword: keyword, Index: from, Last: -1, Step: 1, Limit: limit}
}

// UnknownKeys is keys whose positions follow no simple rule. It yields none
// unless LocatedBy says how.
func UnknownKeys(flags KeyFlags) KeySpec {
	return KeySpec{Flags: flags, Form: Unknown, Step: 1}
}

// LocatedBy keeps k's description for clients but has locate find the keys, for
// a command such as SORT whose options must be parsed. locate returns the first
// and last position, or 0 and 0 for none.
func (k KeySpec) LocatedBy(locate func(args [][]byte) (first, last int)) KeySpec {
	k.locate = locate
	return k
}

// Without gives the narrower flags that apply when none of the options appears
// at position from or later: SET only reads its key when given GET. Each
// further call narrows them again, if the one before applied.
func (k KeySpec) Without(flags KeyFlags, from int, options ...string) KeySpec {
	k.Flags |= VariableFlags
	k.plain = append(slices.Clip(k.plain), plainUse{flags, from, options})
	return k
}

// fixed reports whether k can be told as a first key, a last key and a step.
func (k *KeySpec) fixed() bool { return k.Form == Range && k.Keyword == "" }

// KeyRange returns the first key, last key and step of COMMAND INFO, which
// predate key specs and cover only the keys at fixed positions.
func (s *Spec) KeyRange() (first, last, step int) {
	for i := range s.Keys {
		k := &s.Keys[i]
		if !k.fixed() {
			continue
		}
		if first == 0 {
			first, step = k.Index, k.Step
		}
		if last = k.Last; last >= 0 {
			last += k.Index
		}
	}
	return first, last, step
}

// MovableKeys reports whether there are keys that KeyRange misses.
func (s *Spec) MovableKeys() bool {
	for i := range s.Keys {
		if !s.Keys[i].fixed() {
			return true
		}
	}
	return false
}
