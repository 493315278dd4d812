package stats

import (
	"fmt"
	"testing"
)

func TestErrorCodesAreBounded(t *testing.T) {
	var counts Errors
	for i := range maxErrorCodes {
		counts.Add(fmt.Sprintf("E%d text", i))
	}
	if _, codes := counts.Read(); len(codes) != maxErrorCodes {
		t.Errorf("%d codes are counted, want %d", len(codes), maxErrorCodes)
	}
	counts.Add("ONEMORE text")
	counts.Add("E0 text")
	if total, codes := counts.Read(); total != maxErrorCodes+2 || len(codes) != 1 || codes[errorCodesEnded] != 1 {
		t.Errorf("past the limit: total %d, codes %v", total, codes)
	}
	counts.Reset()
	counts.Add("ERR text")
	if _, codes := counts.Read(); len(codes) != 1 || codes["ERR"] != 1 {
		t.Errorf("after a Reset: %v", codes)
	}
}
