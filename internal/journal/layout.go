package journal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// Run is a stretch of the stream, in consecutive segments.
type Run struct {
	// First and Last are the numbers of its segments. The last few may be unused.
	First, Last uint64
	// Salt is random. It ties the segments to the run, and keeps a user's value from passing for a batch.
	Salt uint64
	// Start is the position at which First begins. End means something only if the run is not Open.
	Start, End int64
	Open       bool
}

// Layout is a journal's runs, oldest first. Positions may be skipped between two.
type Layout []Run

// After returns the runs that have anything after a position.
func (l Layout) After(position int64) Layout {
	return slices.DeleteFunc(slices.Clone(l), func(r Run) bool { return !r.Open && r.End <= max(position, r.Start) })
}

// Estimate returns about how much Read will find after a position. It takes an open run's segments to be full.
func (l Layout) Estimate(files vfs.FS, dir string, after int64) int64 {
	total := l.Bytes(after)
	for _, r := range l {
		for number := r.First; r.Open && number <= r.Last; number++ {
			f, err := files.Open(segmentPath(dir, number))
			if err != nil {
				break // Read reports it
			}
			size, _ := f.Size()
			total += size
			_ = f.Close()
		}
	}
	return total
}

// Bytes returns how much the closed runs hold after a position.
func (l Layout) Bytes(position int64) int64 {
	var total int64
	for _, r := range l {
		total += max(0, r.End-max(position, r.Start))
	}
	return total
}

func (l Layout) with(r Run) Layout { return append(slices.Clone(l), r) }

func (l Layout) has(number uint64) bool {
	return slices.ContainsFunc(l, func(r Run) bool { return r.First <= number && number <= r.Last })
}

func segmentPath(dir string, number uint64) string {
	return filepath.Join(dir, fmt.Sprintf("journal-%08d.log", number))
}

func segmentNumber(name string) (number uint64, ok bool) {
	number, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(name, "journal-"), ".log"), 10, 64)
	return number, err == nil && segmentPath("", number) == name
}

// IsSegment reports whether a file's name is that of a segment.
func IsSegment(name string) bool {
	_, ok := segmentNumber(name)
	return ok
}

// Sweep deletes the segments that are no part of a layout, which must be durable. No Journal may be running.
func Sweep(files vfs.FS, dir string, layout Layout) error {
	names, err := files.List(dir)
	for _, name := range names {
		if number, ok := segmentNumber(name); ok && !layout.has(number) {
			err = errors.Join(err, files.Remove(segmentPath(dir, number)))
		}
	}
	return err
}
