package conformance

import (
	"slices"
	"strings"
)

// The functions here keep two servers identical after a command whose effect
// may rightly differ. None needs a reply first, so the pipeline never drains.

// scratchKey is in no pool, so only these functions write it.
const scratchKey = "scratch" + commonTag

// undoPop puts back the set from which each server popped its own choice.
func undoPop(s step, _ protocol) []step {
	key := s.command.at(1)
	return []step{
		stepOf("DEL", scratchKey), stepOf("COPY", key, scratchKey),
		s, stepOf("EXISTS", key),
		stepOf("RENAME", scratchKey, key),
	}
}

// checkAndDropSet deletes a stored result, which may be compact and yet have
// inherited a table's order.
func checkAndDropSet(s step, _ protocol) []step {
	key := s.command.at(1)
	return []step{
		s, {words{"SMEMBERS", key}, comparison{match: unordered(1)}},
		stepOf(encodingOf(s.command)...), stepOf("PEXPIRETIME", key), stepOf("DEL", key),
	}
}

// dropTiedSort deletes a stored list whose order was left to ties.
func dropTiedSort(s step, _ protocol) []step {
	steps := []step{s}
	if sortMayTie(s.command) || sortIsSkipped(s.command) {
		for _, i := range s.command.following("STORE") {
			steps = append(steps, stepOf("DEL", s.command.at(i)))
		}
	}
	return steps
}

// undoSort puts back the source, since Redis turns a sorted set into a skip
// list when it sorts it, and Sorrel changes nothing that it only reads.
func undoSort(s step, p protocol) []step {
	key := s.command.at(1)
	before := []step{stepOf("DEL", scratchKey), stepOf("COPY", key, scratchKey)}
	return append(append(before, dropTiedSort(s, p)...), stepOf("RENAME", scratchKey, key))
}

// levelScores aims a lexical range at a copy of the key at keyAt whose scores
// are all zero: over mixed scores the result depends on the skip list's dice.
// If the key has the wrong type, the copy stays a string and is wrong too.
func levelScores(keyAt int) func(step, protocol) []step {
	return func(s step, _ protocol) []step {
		w := s.command
		if keyAt >= len(w) || !strings.Contains(w.name(), "lex") && !w.has("BYLEX") {
			return []step{s}
		}
		aimed := slices.Clone(w)
		aimed[keyAt] = scratchKey
		return []step{
			stepOf("SET", scratchKey, "text"),
			stepOf("ZUNIONSTORE", scratchKey, "1", w[keyAt], "WEIGHTS", "0"),
			stepOf(aimed...),
		}
	}
}

// reapExpired touches keys that were written with a deadline already past,
// which DBSIZE would otherwise count until each server's own sweep.
func reapExpired(s step, _ protocol) []step {
	return []step{s, stepOf(append(words{"EXISTS", scratchKey}, s.command[1:]...)...)}
}

// thenExec ends a transaction that has nothing in it. The generator makes fuller ones itself.
func thenExec(s step, _ protocol) []step { return []step{s, stepOf("EXEC")} }

// thenUnwatch keeps a later transaction from depending on the commands that rules add, whose effects may differ.
func thenUnwatch(s step, _ protocol) []step { return []step{s, stepOf("UNWATCH")} }

func restoreProtocol(s step, p protocol) []step { return []step{s, stepOf(p.hello()...)} }
