package config

import (
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/process"
)

// memoryLimit is Redis's size, or a percentage.
var memoryLimit = scalar("size or percentage", func(arg string) (string, error) {
	if strings.HasSuffix(arg, "%") {
		return sizePercentOrAuto.parse([]string{arg}, "")
	}
	return size(0, maxUint64).parse([]string{arg}, "")
})

// inBytes turns a percentage of what the process may hold into a size, for clients that expect a number.
func inBytes(text string) string {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		return strconv.FormatInt(process.MemoryLimit()/100*number(percent), 10)
	}
	return text
}

// MaxMemoryBytes returns maxmemory, or 0 for no limit. For a percentage it asks the system.
func (v *Values) MaxMemoryBytes() int64 { return number(inBytes(v.MaxMemory)) }
