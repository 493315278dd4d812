//go:build unix

package main

import (
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestCompletionInBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	const script = `eval "$("$0" completion bash)"; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _sorrel "$0"; echo "${COMPREPLY[*]}"`
	for line, want := range map[string]string{
		"che":                  "check",
		"--appendf":            "--appendfsync --appendfilename",
		"x.conf --appendonly ": "yes no",
		"--appendfsync a":      "always",
		"--dir ":               "",
		"check ":               "",
		"check --repa":         "--repair",
		"completion ":          "bash zsh fish",
		"completion --p":       "",
	} {
		got, err := exec.Command(bash, append([]string{"-c", script, binary}, strings.Split(line, " ")...)...).CombinedOutput()
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q completes to %q, %v; want %q", line, got, err, want)
		}
	}
	command(t, "completion", "csh").fails("bash, zsh or fish")
}

func TestHealth(t *testing.T) {
	p := onFreePort(t, "--save", "", "--requirepass", "secret")
	settings := p.Args[1:]
	if health(settings, io.Discard) == nil {
		t.Error("a server that has not started is healthy")
	}
	p.start()
	p.await("out", readyLine)
	must(t, health(settings, io.Discard))
	if runtime.GOOS == "linux" {
		must(t, health([]string{"--pid", strconv.Itoa(p.Process.Pid)}, io.Discard))
	}
}

func TestDefaultBindYieldsToAnyOther(t *testing.T) {
	t.Setenv("SORREL_DEFAULT_BIND", "* -::*")
	for file, want := range map[string]string{"port 7000": "* -::*", "bind 127.0.0.1": "127.0.0.1"} {
		store, err := loadSettings([]string{"-"}, strings.NewReader(file))
		must(t, err)
		if got := strings.Join(store.Current().Bind, " "); got != want {
			t.Errorf("with %q, bind is %q", file, got)
		}
	}
}
