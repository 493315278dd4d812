package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/sorreldb/sorrel/internal/cluster/importer"
)

const (
	// importLogEvery is how often progress is printed where it cannot be redrawn.
	importLogEvery = 5 * time.Second
	cutOverPrompt  = `Stop the source's writers, then type "yes" to cut over: `
)

// importScreen shows an import's progress, and takes the user's confirmation. On a terminal the last two lines are
// the progress and the prompt.
type importScreen struct {
	*importOptions
	out io.Writer
	// terminal is nil if out is none.
	terminal *os.File
	// typed is nil unless the user confirms at the prompt.
	typed chan string

	mu              sync.Mutex
	drawn, prompted bool
	announced       bool
	loggedAt        time.Time
}

func newImportScreen(o *importOptions, out io.Writer) (*importScreen, error) {
	s := &importScreen{importOptions: o, out: out}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		s.terminal = f
	}
	switch {
	case o.abandon || o.dryRun || o.cutOver:
	case o.cutOverFile != "":
		if _, err := os.Lstat(o.cutOverFile); err == nil {
			return nil, fmt.Errorf("%s exists already: remove it, and create it when the writers have stopped", o.cutOverFile)
		}
	case !term.IsTerminal(int(os.Stdin.Fd())):
		return nil, errors.New("there is no terminal to confirm the cut-over at: give --cut-over-file or --cut-over")
	default:
		s.typed = make(chan string, 1)
		go func() {
			for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
				s.mu.Lock()
				asked := s.prompted
				s.drawn, s.prompted = false, false // the line has scrolled
				if s.mu.Unlock(); asked {
					s.typed <- lines.Text()
				}
			}
		}()
	}
	return s, nil
}

// erase needs mu.
func (s *importScreen) erase() {
	if s.drawn {
		fmt.Fprint(s.out, "\r\x1b[A\x1b[J")
	}
	s.drawn, s.prompted = false, false
}

func (s *importScreen) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
}

func (s *importScreen) say(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	// A server's words must not drive the terminal.
	fmt.Fprintln(s.out, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

func (s *importScreen) progress(statuses []importer.Status) (confirmed bool) {
	line, following := describeImport(statuses)
	if following && !s.announced && s.cutOverFile != "" {
		s.say("Every primary is copied. To cut over, stop the source's writers, then create " + s.cutOverFile)
		s.announced = true
	}
	select {
	case answer := <-s.typed:
		return strings.EqualFold(strings.TrimSpace(answer), "yes")
	default:
	}
	s.show(line, following && s.typed != nil)
	if s.cutOverFile == "" {
		return s.cutOver
	}
	_, err := os.Lstat(s.cutOverFile)
	return err == nil
}

func (s *importScreen) show(line string, prompt bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal == nil {
		if time.Since(s.loggedAt) >= importLogEvery {
			s.loggedAt = time.Now()
			fmt.Fprintln(s.out, line)
		}
	} else {
		if width, _, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
			line = line[:min(len(line), width-1)]
		}
		if !s.drawn {
			fmt.Fprintln(s.out)
		}
		// The cursor goes back to where the user is typing.
		fmt.Fprintf(s.out, "\x1b7\x1b[A\r\x1b[K%s\x1b8", line)
		s.drawn = true
	}
	if prompt && !s.prompted {
		s.prompted = true
		fmt.Fprint(s.out, cutOverPrompt)
	}
}

// refused uses the confirmation up, so that a later lull in the writes is not taken for their end.
func (s *importScreen) refused(reason error) error {
	if s.cutOver {
		return fmt.Errorf("not cutting over: %w", reason)
	}
	s.say(fmt.Sprintf("Not cutting over: %v. Confirm again when that is put right.", reason))
	if s.cutOverFile != "" {
		return os.Remove(s.cutOverFile)
	}
	return nil
}

// describeImport also reports whether every primary is followed.
func describeImport(statuses []importer.Status) (line string, following bool) {
	var keys, total, lag int64
	followed, copying := 0, false
	for _, s := range statuses {
		keys, total, copying = keys+s.Keys, total+max(s.Total, s.Keys), copying || s.Stage == importer.Copying
		if s.Stage == importer.Following && s.Lag >= 0 {
			followed, lag = followed+1, lag+s.Lag
		}
	}
	if copying && total > 0 {
		const width = 20
		line = fmt.Sprintf("[%-*s] %d of %d keys. ", width, strings.Repeat("#", int(width*keys/total)), keys, total)
	}
	if line += fmt.Sprintf("Following %d of %d primaries", followed, len(statuses)); followed > 0 {
		line += fmt.Sprintf(", %d bytes behind", lag)
	}
	return line + ".", followed == len(statuses)
}
