package spec

import "github.com/sorreldb/sorrel/internal/number"

// AppendKeyIndexes appends the positions of the keys in args, spec by spec. It
// allocates only to grow dst. Whatever args holds, every position is inside it,
// and a bad count of keys gives no position at all.
func (s *Spec) AppendKeyIndexes(dst []int, args [][]byte) []int {
	start := len(dst)
	for i := range s.Keys {
		k := &s.Keys[i]
		first, last, ok := k.span(args)
		if !ok {
			return dst[:start]
		}
		for at := first; at <= last; at += k.Step {
			dst = append(dst, at)
		}
	}
	return dst
}

// KeyUse is one key argument and what the command does to it.
type KeyUse struct {
	Index int
	Flags KeyFlags
}

// AppendKeyUses is AppendKeyIndexes with each key's flags, as COMMAND
// GETKEYSANDFLAGS gives them.
func (s *Spec) AppendKeyUses(dst []KeyUse, args [][]byte) []KeyUse {
	start := len(dst)
	for i := range s.Keys {
		k := &s.Keys[i]
		first, last, ok := k.span(args)
		if !ok {
			return dst[:start]
		}
		flags := k.flagsFor(args)
		for at := first; at <= last; at += k.Step {
			dst = append(dst, KeyUse{at, flags})
		}
	}
	return dst
}

// HasKeys reports whether any call of the command can name a key.
func (s *Spec) HasKeys() bool {
	for i := range s.Keys {
		if s.Keys[i].Flags&NotKey == 0 {
			return true
		}
	}
	return false
}

// span returns the positions of k's first and last key, with last < first if
// there is none. ok is false for a bad count.
func (k *KeySpec) span(args [][]byte) (first, last int, ok bool) {
	first = k.Index
	switch {
	case k.Flags&NotKey != 0:
		first = 0
	case k.locate != nil:
		first, last = k.locate(args)
	case k.Form == Counted:
		return k.countedSpan(args)
	default:
		if k.Keyword != "" {
			first = findWord(args, k.Index, k.Keyword) + 1
		}
		switch {
		case k.Last >= 0:
			last = first + k.Last
		case k.Limit > 0:
			last = first + (len(args)-first)/k.Limit + k.Last
		default:
			last = len(args) + k.Last
		}
	}
	if first <= 0 {
		return 0, -1, true
	}
	return first, min(last, len(args)-1), true
}

func (k *KeySpec) countedSpan(args [][]byte) (first, last int, ok bool) {
	if k.Index >= len(args) {
		return 0, 0, false
	}
	count, ok := number.ParseInt(args[k.Index])
	if !ok || count < 1 || count > int64(len(args)) {
		return 0, 0, false
	}
	first = k.Index + 1
	last = first + (int(count)-1)*k.Step
	return first, last, last < len(args)
}

func (k *KeySpec) flagsFor(args [][]byte) KeyFlags {
	flags := k.Flags &^ (Incomplete | VariableFlags)
	for _, plain := range k.plain {
		for _, option := range plain.options {
			if findWord(args, plain.from, option) >= 0 {
				return flags
			}
		}
		flags = plain.flags
	}
	return flags
}

// findWord returns the first position of word from position from on, or -1. A
// negative from counts from the end and searches backwards.
func findWord(args [][]byte, from int, word string) int {
	step := 1
	if from < 0 {
		from, step = len(args)+from, -1
	}
	for at := from; 0 < at && at < len(args); at += step {
		if IsWord(args[at], word) {
			return at
		}
	}
	return -1
}

// IsWord reports whether arg is the upper-case word in any ASCII case.
func IsWord(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, c := range arg {
		if 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}
