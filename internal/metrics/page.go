package metrics

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/resp"
)

// ContentType describes what Render returns.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Render returns the metrics in the text of INFO ALL and the RESP3 reply of LATENCY HISTOGRAM, which may be empty.
func Render(infoText string, histograms resp.Reply) []byte {
	p := page{info: parseInfo(infoText)}
	p.identity()
	p.plain(plainMetrics())
	p.hitRatio()
	p.databases()
	p.commands()
	p.latencies(histograms)
	p.replication()
	p.group()
	return p.text
}

// page is the text, as it is being written. The samples of a family must come together.
type page struct {
	info info
	text []byte
	last family
}

// add writes a sample. labels are names and values in turn.
func (p *page) add(f family, value float64, labels ...string) { p.addPart(f, "", value, labels...) }

func (p *page) addPart(f family, suffix string, value float64, labels ...string) {
	if f != p.last {
		p.text, p.last = fmt.Appendf(p.text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind), f
	}
	p.text = append(append(p.text, f.name...), suffix...)
	for i, before := 0, byte('{'); i < len(labels); i, before = i+2, ',' {
		p.text = appendLabel(append(p.text, before), labels[i], labels[i+1])
	}
	if len(labels) > 0 {
		p.text = append(p.text, '}')
	}
	p.text = append(strconv.AppendFloat(append(p.text, ' '), value, 'f', -1, 64), '\n')
}

// appendLabel keeps a value within its quotes. A script chooses its own error codes, and one byte that is not UTF-8
// would have the whole page refused, so such a value is spelled out in ASCII.
func appendLabel(dst []byte, name, value string) []byte {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		quoted := strconv.QuoteToASCII(value)
		value = quoted[1 : len(quoted)-1]
	}
	return strconv.AppendQuote(append(append(dst, name...), '='), value)
}

// addText is add for a value from INFO, which is left out if it is missing.
func (p *page) addText(m plain, values map[string]string, labels ...string) {
	if value, ok := parseValue(values[m.field]); ok {
		p.add(m.family, value/m.divisor, labels...)
	}
}

func (p *page) plain(metrics []plain, labels ...string) {
	for _, m := range metrics {
		p.addText(m, p.info.values, labels...)
	}
}

// table writes each metric for each row.
func (p *page) table(rows []row, labels func(row) []string, metrics ...plain) {
	for _, m := range metrics {
		for _, r := range rows {
			p.addText(m, r.values, labels(r)...)
		}
	}
}
