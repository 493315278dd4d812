package main

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sorreldb/sorrel/internal/config"
)

// The scripts only call "sorrel completion words", so they never go stale.
//
//go:embed completions
var completionScripts embed.FS

func completion(args []string, out io.Writer) error {
	if len(args) > 1 && args[0] == "words" {
		before, typed := args[1:len(args)-1], args[len(args)-1]
		for _, c := range candidates(before, typed) {
			if strings.HasPrefix(c.word, typed) {
				fmt.Fprintf(out, "%s\t%s\n", c.word, c.help)
			}
		}
		return nil
	}
	script, err := completionScripts.ReadFile("completions/sorrel." + strings.Join(args, " "))
	if err != nil {
		return errors.New("completion takes the name of a shell: bash, zsh or fish")
	}
	_, err = out.Write(script)
	return err
}

type candidate struct{ word, help string }

// candidates returns what may follow some arguments. Options are left out until a dash is typed, so that the shell can
// offer files.
func candidates(before []string, typed string) (all []candidate) {
	wantsOption := strings.HasPrefix(typed, "-")
	if len(before) == 0 {
		for _, sub := range subcommands() {
			all = append(all, candidate{sub.name, sub.summary})
		}
		all = append(all, candidate{"--help", "show the usage"}, candidate{"--version", "show the version"})
	} else if sub, found := findSubcommand(before[0]); found {
		for _, word := range sub.words {
			if strings.HasPrefix(word, "-") == wantsOption {
				all = append(all, candidate{word: word})
			}
		}
		if !sub.takesSettings {
			return all
		}
	}
	for _, setting := range config.Describe() {
		if flag := "--" + setting.Name; wantsOption {
			summary, _, _ := strings.Cut(strings.ReplaceAll(setting.Help, "`", ""), ". ")
			all = append(all, candidate{flag, strings.TrimSuffix(summary, ".")})
		} else if len(before) > 0 && before[len(before)-1] == flag {
			for _, choice := range setting.Choices {
				all = append(all, candidate{word: choice})
			}
		}
	}
	return all
}
