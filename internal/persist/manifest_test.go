package persist

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/journal"
)

func sampleManifest() manifest {
	return manifest{
		snapshot: 3, position: 70,
		journal: journal.Layout{{First: 1, Last: 2, Salt: 1 << 63, Start: 5, End: 99}, {First: 3, Last: 4, Salt: 9, Start: 99, Open: true}},
		dumps:   []dump{{"a \"b\"\n\xff", fingerprint{10, 0xfffffffe}, true}},
	}
}

func sealed(body []byte) []byte { return fmt.Appendf(bytes.Clone(body), checksumLine, checksum(body)) }

func TestAManifestComesBackOrIsDamaged(t *testing.T) {
	text := sampleManifest().encode()
	if m, err := parseManifest("m", text); err != nil || !reflect.DeepEqual(m, sampleManifest()) {
		t.Fatalf("%s came back as %+v, %v", text, m, err)
	}
	for i := range text {
		flipped := bytes.Clone(text)
		flipped[i] ^= 0x20
		_, errFlipped := parseManifest("m", flipped)
		if _, errCut := parseManifest("m", text[:i]); !isDamage(errFlipped) || !isDamage(errCut) {
			t.Errorf("at %d: %v, and %v", i, errFlipped, errCut)
		}
	}
}

func TestANewerManifestIsRefusedByName(t *testing.T) {
	if _, err := parseManifest("m", sealed([]byte("sorrel-data 2\nnovelty\n"))); !strings.Contains(fmt.Sprint(err), "m has format version 2") {
		t.Error(err)
	}
}

func FuzzManifest(f *testing.F) {
	text := sampleManifest().encode()
	f.Add(text[:bytes.Index(text, []byte("crc32c"))])
	f.Fuzz(func(t *testing.T, body []byte) {
		if m, err := parseManifest("m", sealed(body)); err == nil {
			if again, err := parseManifest("m", m.encode()); err != nil || !reflect.DeepEqual(again, m) {
				t.Errorf("%+v came back as %+v, %v", m, again, err)
			}
		}
	})
}
