package image

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
)

func FuzzLog(f *testing.F) {
	f.Add([]byte("#TS:1\r\n*1\r\n$5\r\nMULTI\r\n*2\r\n$6\r\nSELECT\r\n$1\r\n3\r\n*2\r\n$3\r\nDEL\r\n$0\r\n\r\n*1\r\n$4\r\nEXEC\r\n*1\r\n$99999999"))
	f.Fuzz(func(t *testing.T, log []byte) {
		count := func(log []byte) (commands int, sound int64, err error) {
			r := commandReader{in: bufio.NewReader(bytes.NewReader(log)), size: int64(len(log))}
			err = r.each(func(int, [][]byte) error { commands++; return nil })
			return commands, r.sound, err
		}
		commands, sound, _ := count(log)
		if again, _, err := count(log[:sound]); err != nil || again > commands {
			t.Errorf("the sound part gave %d commands of %d, and %v", again, commands, err)
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte("# c\nfile \"a b\" seq 1 type b\nfile c seq 1 type i\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		names, _ := parseManifest(text)
		for _, name := range names {
			if name == "" || name == ".." || strings.Contains(name, "/") {
				t.Errorf("%q is not a file of the directory", name)
			}
		}
	})
}
