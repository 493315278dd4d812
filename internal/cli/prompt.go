package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/reeflective/readline"
)

// converse is the prompt. An error is shown, and the next command connects again if it must.
func (p *program) converse(ctx context.Context) error {
	if _, err := p.session.connect(ctx); err != nil {
		p.report(err)
	}
	if !p.out.terminal { // the editor draws on standard output
		return p.runInput(ctx)
	}
	editor := p.newEditor()
	for ctx.Err() == nil {
		typed, err := editor.Readline()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, readline.ErrInterrupt) && typed == "":
			return nil
		case errors.Is(err, readline.ErrInterrupt):
			continue
		case err != nil:
			return err
		}
		if p.runTyped(ctx, typed) {
			return nil
		}
	}
	return ctx.Err()
}

// runTyped runs a line, or several that were pasted. Ctrl-C ends a wait, at the price of the connection.
func (p *program) runTyped(ctx context.Context, typed string) (quit bool) {
	ctx, stop := interruptible(ctx)
	defer stop()
	defer context.AfterFunc(ctx, p.session.close)()
	for line := range strings.Lines(typed) {
		switch err := p.runLine(ctx, line); {
		case errors.Is(err, errQuit):
			return true
		case ctx.Err() != nil:
			p.session.close()
			p.out.print("\n")
			return false
		case p.out.err != nil:
			return true
		case !p.goesOnAfter(err):
			p.report(err)
			return false
		}
	}
	return false
}

func (p *program) newEditor() *readline.Shell {
	editor, commands := readline.NewShell(), newCatalog()
	editor.Prompt.Primary(p.session.prompt)
	editor.History.Add("history", openHistory(historyPath()))
	// Neither call can fail. By default the editor takes é for a key with Alt.
	for setting, on := range map[string]bool{
		"convert-meta": false, "input-meta": true, "output-meta": true,
		"cursor-position-probe":  false, // the editor drops keys that arrive together with the terminal's answer
		"enable-bracketed-paste": true, "completion-ignore-case": true, "menu-complete-display-prefix": true,
	} {
		_ = editor.Config.Set(setting, on)
	}
	for _, keymap := range []string{"emacs", "vi-insert"} {
		_ = editor.Config.Bind(keymap, "\t", "menu-complete", false)
	}
	editor.Completer = func(line []rune, cursor int) readline.Completions {
		var pairs []string
		for _, c := range commands.complete(string(line[:cursor])) {
			pairs = append(pairs, c.word, c.about)
		}
		return readline.CompleteValuesDescribed(pairs...)
	}
	editor.Hint.SetProvider(func(line []rune, _ int) []rune {
		if hint := commands.hint(string(line)); hint != "" {
			return []rune("\x1b[2m" + hint + "\x1b[0m") // faint
		}
		return nil
	})
	return editor
}

func (s *session) prompt() string {
	text := s.target.Addr // which a server may have chosen, in a redirection
	if s.target.DB != 0 {
		text += fmt.Sprintf("[%d]", s.target.DB)
	}
	if s.conn.Load() == nil {
		text += " (not connected)"
	} else if s.inTransaction {
		text += "(TX)"
	}
	return string(defuse([]byte(text))) + "> "
}
