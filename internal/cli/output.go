package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	clearScreen = "\x1b[H\x1b[2J"
	clearLine   = "\r\x1b[2K"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// fileSize reports whether a stream is a regular file.
func fileSize(stream any) (size int64, ok bool) {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

// output passes bytes unchanged to a file or a pipe, but lets none act on a terminal. It keeps its first error.
type output struct {
	to       io.Writer
	terminal bool
	err      error
}

func newOutput(to io.Writer) *output { return &output{to: to, terminal: isTerminal(to)} }

func (o *output) write(text []byte) {
	if o.terminal {
		text = defuse(text)
	}
	if o.err == nil {
		_, o.err = o.to.Write(text)
	}
}

func (o *output) print(text string) { o.write([]byte(text)) }

func (o *output) printf(format string, args ...any) { o.write(fmt.Appendf(nil, format, args...)) }

// control moves a terminal's cursor. The sequence must be a constant.
func (o *output) control(sequence string) {
	if o.terminal && o.err == nil {
		_, o.err = io.WriteString(o.to, sequence)
	}
}

// defuse writes as \xNN every byte that is not text: controls other than a tab or a line's end, the marks that reorder
// text, and what is not UTF-8.
func defuse(text []byte) []byte {
	safe := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		spacing := r == '\n' || r == '\t' || bytes.HasPrefix(text, []byte("\r\n"))
		if !spacing && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError && size == 1) {
			for _, b := range text[:size] {
				safe = fmt.Appendf(safe, `\x%02x`, b)
			}
		} else {
			safe = append(safe, text[:size]...)
		}
		text = text[size:]
	}
	return safe
}

// progress is a bar on standard error, if that is a terminal and the total is known.
type progress struct {
	bar   *progressbar.ProgressBar
	total int64
	on    *output
}

func (p *program) startProgress(doing string, total int64, more ...progressbar.Option) progress {
	if !p.errOut.terminal || total <= 0 {
		return progress{}
	}
	return progress{total: total, on: p.errOut, bar: progressbar.NewOptions64(total, append(more,
		progressbar.OptionSetWriter(p.errOut.to), progressbar.OptionSetDescription(doing), progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true),
	)...)}
}

func (p progress) reach(done int64) {
	if p.bar != nil {
		_ = p.bar.Set64(min(done, p.total)) // a bar that cannot be drawn is no reason to stop
	}
}

func (p progress) erase() {
	if p.bar != nil {
		p.on.control(clearLine)
	}
}
