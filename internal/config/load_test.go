package config

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func mustLoad(t *testing.T, args ...string) *Store {
	t.Helper()
	st, err := Load(args, nil)
	if err != nil {
		t.Fatal(err)
	}
	return st
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want it to contain %q", err, part)
		}
	}
}

func TestDeclarations(t *testing.T) {
	var v Values
	filled := make(map[any]bool)
	for _, s := range settings {
		for _, name := range s.names() {
			if lookup(name) != s {
				t.Errorf("%s is declared twice", name)
			}
		}
		words, _ := splitWords(spell(s, s.def))
		if text, err := s.kind.parse(words, s.def); err != nil || text != s.def {
			t.Errorf("%s: default %q parses as %q, %v", s.name, s.def, text, err)
		}
		if s.help == "" || s.field != nil && s.needs != "" || s.refuse != nil && s.needs == "" || s.refuses(s.def) {
			t.Errorf("%s is declared inconsistently", s.name)
		}
		if s.field != nil {
			filled[s.field(&v)] = true
		}
	}
	for field, value := range reflect.ValueOf(&v).Elem().Fields() {
		if field.IsExported() && !filled[value.Addr().Interface()] && field.Type.Kind() != reflect.Struct {
			t.Errorf("no setting fills Values.%s", field.Name)
		}
	}
}

func TestDefaultsAreSafe(t *testing.T) {
	st := mustLoad(t)
	v := st.Current()
	if v.Port != 6379 || !slices.Equal(v.Bind, []string{"127.0.0.1", "-::1"}) || !v.ProtectedMode || !filepath.IsAbs(v.Dir) {
		t.Errorf("defaults are %+v", v)
	}
	if err := st.Check(); err != nil {
		t.Error(err)
	}
}

func TestFlagsOverrideStdinOverridesFile(t *testing.T) {
	file := write(t, t.TempDir(), "a.conf", "\ufeffPort 1\r\nhz\t2\r\ntimeout 3\r\nunixsocketperm 770\r\nbind * -::*")
	st, err := Load([]string{file, "--port", "9", "--proto-max-bulk-len", "2mb", "-"}, strings.NewReader("port 5\nhz 6"))
	if err != nil {
		t.Fatal(err)
	}
	v := st.Current()
	if v.Port != 9 || v.Hz != 6 || v.Timeout != 3 || v.UnixSocketPerm != 0o770 || v.ProtoMaxBulkLen != 2<<20 ||
		!slices.Equal(v.Bind, []string{"*", "-::*"}) || st.File() != file {
		t.Errorf("loaded %+v from %s", v, st.File())
	}
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n#\nprot 1":        "a.conf:3: prot: unknown directive",
		"port 70000":         "a.conf:1: port: argument must be between 0 and 65535",
		"port":               "a.conf:1: port: wrong number of arguments",
		"port 1 # ours":      "a comment needs a line of its own",
		"port=1":             `port: put a space between a name and its value, not "="`,
		"port = 1":           `port: put a space between a name and its value, not "="`,
		"port: 1":            `port: put a space between a name and its value, not ":"`,
		"port\u00a01":        `port: put a space between a name and its value, not "\u00a0"`,
		"; ours":             `a.conf:1: ";": unknown directive`,
		`dir "a`:             "a.conf:1: unbalanced quotes",
		`dir "a"b`:           "a.conf:1: unbalanced quotes",
		"\xff\xfeh\x00z\x00": "save the file as UTF-8",
		"# c\rport 1\r":      "end lines with LF or CRLF",
		"include none.conf":  "a.conf:1: include: reading the configuration: open ",
		"include b.conf":     "b.conf:2: hz: argument couldn't be parsed",
		"include a.conf":     "does a file include itself?",
		"include [a].conf":   "does a file include itself?",
	} {
		t.Run(want, func(t *testing.T) {
			t.Chdir(filepath.Dir(write(t, t.TempDir(), "odd[dir/b.conf", "\nhz x")))
			_, err := Load([]string{write(t, ".", "a.conf", text)}, nil)
			wantError(t, err, want)
		})
	}
	_, err := Load([]string{"--hz", "--port", "1"}, nil)
	wantError(t, err, "command line: hz: wrong number of arguments")
}

func TestErrorsHideSecrets(t *testing.T) {
	for _, text := range []string{"requirepass a hunter2", `requirepass "hunter2`, "requirepass=hunter2",
		"requirepass:hunter2", "requirepass\u00a0hunter2", "user\u00a0a\u00a0>hunter2", `"requirepass hunter2"`} {
		st, err := Load([]string{"-"}, strings.NewReader(text))
		if err == nil {
			err = st.Check()
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
	if !IsSensitive("RequirePass") || IsSensitive("hz") || IsSensitive("nope") {
		t.Error("IsSensitive is wrong")
	}
}

func TestMissingFeaturesStopTheStart(t *testing.T) {
	for _, line := range []string{
		"tls-cluster yes", "loadmodule x.so",
		"syslog-enabled yes", "socket-mark-id 1", "sentinel x",
	} {
		name, value, _ := strings.Cut(line, " ")
		file := write(t, t.TempDir(), "a.conf", "\n"+line)
		err := mustLoad(t, file).Check()
		wantError(t, err, "a.conf:2: "+name+": this version of Sorrel does not support")
		s := lookup(name)
		if s == nil || err == nil {
			continue
		}
		_, advice, _ := strings.Cut(err.Error(), "pass ")
		flag, _ := splitWords(advice)
		if err := mustLoad(t, append([]string{file}, flag...)...).Check(); err != nil {
			t.Errorf("with %s: %v", advice, err)
		}
		if !s.is(immutable) {
			wantError(t, mustLoad(t).Set([]Pair{{name, value}}), "'"+name+"') - this version of Sorrel does not support")
		}
	}
}

func TestMissingDirStopsTheStart(t *testing.T) {
	wantError(t, mustLoad(t, "--dir", filepath.Join(t.TempDir(), "gone")).Check(), "command line: dir: ", "gone")
	wantError(t, mustLoad(t, "--dir", "").Check(), "command line: dir: ")
}

func TestNotices(t *testing.T) {
	if got := mustLoad(t).Notices(); len(got) != 0 {
		t.Errorf("notices are %q", got)
	}
	got := mustLoad(t, "--rdbchecksum", "no", "--io-threads", "4", "--hz", "5").Notices()
	if len(got) != 1 || !strings.HasSuffix(got[0], ": rdbchecksum, io-threads") {
		t.Errorf("notices are %q", got)
	}
}

// Whatever parses must survive a rewrite, both of itself and of an empty file.
func FuzzParse(f *testing.F) {
	f.Add("port 7000\r\n# c\nbind * -::1\nsave 1 2\nsave \"3 4\"\nmaxmemory 1gb")
	f.Add(`masterauth "a\x00\n\""` + "\nmasteruser 'a\\'b'\nreplicaof h 1\nnotify-keyspace-events KEA")
	f.Add("client-output-buffer-limit replica 1k 2 3\nlatency-tracking-info-percentiles 1.5\nuser a\ndir a")
	st := &Store{startDir: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		p := newParser(st.startDir)
		p.depth = maxIncludeDepth // the fuzzer must not read files
		if p.parse("fuzz", text) != nil || p.values.Dir == "" {
			return
		}
		for _, before := range []string{"", text} {
			after, err := st.revise(before, p.values)
			again := newParser(st.startDir)
			if err == nil {
				err = again.parse("rewritten", after)
			}
			if err != nil || !maps.Equal(again.values.text, p.values.text) {
				t.Fatalf("%q was rewritten as %q: %v", text, after, err)
			}
		}
	})
}
