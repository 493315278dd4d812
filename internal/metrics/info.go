package metrics

import (
	"strconv"
	"strings"
)

// info is the reply of INFO.
type info struct {
	values map[string]string
	names  []string // in order
}

func parseInfo(text string) info {
	in := info{values: map[string]string{}}
	for line := range strings.SplitSeq(text, "\r\n") {
		name, value, ok := strings.Cut(line, ":")
		if _, seen := in.values[name]; ok && !seen {
			in.values[name], in.names = value, append(in.names, name)
		}
	}
	return in
}

// A row is a field like "db0:keys=1,expires=0", whose id would be "0".
type row struct {
	id     string
	values map[string]string
}

// rows returns the fields of that form whose names start with prefix.
func (in info) rows(prefix string) (rows []row) {
	for _, name := range in.names {
		id, ok := strings.CutPrefix(name, prefix)
		if !ok || !strings.Contains(in.values[name], "=") {
			continue
		}
		r := row{id, map[string]string{}}
		for pair := range strings.SplitSeq(in.values[name], ",") {
			key, value, _ := strings.Cut(pair, "=")
			r.values[key] = value
		}
		rows = append(rows, r)
	}
	return rows
}

func parseValue(text string) (float64, bool) {
	switch text {
	case "ok", "up", "yes":
		return 1, true
	case "err", "down", "no", "fail":
		return 0, true
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}
