package journal

import "github.com/sorreldb/sorrel/internal/vfs"

// Between returns the part of a layout that Read needs for the frames from one position up to another, which must be
// synced. The journal may be running, as long as it is not trimmed meanwhile.
func (l Layout) Between(files vfs.FS, dir string, from, to int64) Layout {
	part := l.After(from)
	if len(part) == 0 {
		return nil
	}
	if last := &part[len(part)-1]; last.Open {
		last.End, last.Open = to, false
	}
	first := &part[0]
	for number := first.Last; number > first.First; number-- {
		if start, ok := segmentStart(files, segmentPath(dir, number)); ok && start <= from {
			first.First, first.Start = number, start
			break
		}
	}
	return part
}

// segmentStart returns the position of a segment's first batch. Whatever is wrong with one is left for Read to report.
func segmentStart(files vfs.FS, path string) (position int64, ok bool) {
	head, err := vfs.ReadFile(files, path, firstBatchOffset+batchHeaderBytes)
	if err != nil || len(head) < firstBatchOffset {
		return 0, false
	}
	segment, err := parseSegmentHeader(path, head)
	batch, ok := parseBatchHeader(head[firstBatchOffset:], segment.seed())
	return batch.position, ok && err == nil
}
