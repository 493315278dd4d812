package importer

import (
	"fmt"
	"sync"
)

// maxSubjects bounds what notices remembers. Past it, something may be said again.
const maxSubjects = 4096

// notices tells the user what happens, from any goroutine.
type notices struct {
	tell func(string)

	mu sync.Mutex
	// last is by subject.
	last map[string]string
}

func newNotices(tell func(string)) *notices { return &notices{tell: tell, last: map[string]string{}} }

func (n *notices) say(subject, format string, args ...any) {
	n.note(subject, fmt.Sprintf(format, args...), true)
}

// once is say, unless the same was the last thing said on the subject.
func (n *notices) once(subject, format string, args ...any) {
	n.note(subject, fmt.Sprintf(format, args...), false)
}

func (n *notices) waiting(reason error) { n.once(reason.Error(), "Waiting for Sorrel: %v", reason) }

func (n *notices) note(subject, text string, always bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.last) == maxSubjects {
		clear(n.last)
	}
	if always || n.last[subject] != text {
		n.last[subject] = text
		n.tell(text)
	}
}
