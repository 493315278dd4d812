package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/config"
)

// applyRenames applies rename-command, before there is any client.
func (in *Instance) applyRenames() error {
	lines := in.config.Lines("rename-command")
	if in.declared = in.table; lines != nil {
		in.declared = newTable()
	}
	return in.table.renameCommands(lines)
}

func (t *table) renameCommands(lines []config.Line) error {
	for _, line := range lines {
		command, word := t.top.find([]byte(line.Args[0])), lowerASCII(line.Args[1])
		if command == nil {
			return line.Fail(errors.New("no such command"))
		}
		if other := t.top.find([]byte(word)); other != nil && other != command {
			return line.Fail(errors.New("the new name is that of another command"))
		}
		// The handler sees the declared name, so that the journal does not depend on the setting, and no log shows the new one.
		t.answerToDeclaredName(command)
		command.word = word
		t.top = &index{slots: make([]indexSlot, len(t.top.slots))}
		for _, c := range t.topLevel() {
			t.top.add(c)
		}
	}
	return nil
}

func (t *table) answerToDeclaredName(command *row) {
	name := []byte(command.Name)
	for _, r := range t.all {
		if run := r.Run; run != nil && (r == command || r.parent == command) {
			r.Run = func(c *handler.Call) error {
				c.Args[0] = name
				return run(c)
			}
		}
	}
}

func lowerASCII(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if c-'A' < 26 {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// presentName returns what a command must now be called, or "" if it has been removed.
func (in *Instance) presentName(declared []byte) string {
	return in.table.all[in.declared.top.find(declared).id].word
}
