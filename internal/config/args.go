package config

import (
	"fmt"
	"strings"
)

// A commandLine is redis-server's: [file] [--name value...]... [-].
type commandLine struct {
	file       string
	stdin      bool
	directives [][]string
}

func parseArgs(args []string) (commandLine, error) {
	var (
		c         commandLine
		wantValue bool // the last flag has no value yet, so even "--x" is one
	)
	for i, arg := range args {
		switch {
		case i == 0 && arg != "" && arg[0] != '-':
			c.file = arg
		case arg == "-" && (i == 0 || i == len(args)-1):
			c.stdin = true
		case strings.HasPrefix(arg, "--") && !wantValue:
			// One argument may hold the value too: "--port 7000".
			words, err := splitWords(arg[2:])
			if err != nil {
				return c, fmt.Errorf("%s, argument %d: %w", commandLineName, i+1, err)
			}
			c.directives = append(c.directives, words)
			// A bare --save stands for --save "".
			wantValue = len(words) == 1 && lower(words[0]) != "save"
		case len(c.directives) == 0:
			c.directives = [][]string{{arg}}
		default:
			last := len(c.directives) - 1
			c.directives[last] = append(c.directives[last], arg)
			wantValue = false
		}
	}
	return c, nil
}
