package mem

import "math/bits"

// Size classes are exact up to 64 bytes, because most records are that small and every byte of them
// counts. Above that each doubling has 16 classes, so rounding wastes 3% on average.
const (
	minBlockBytes    = 8 // a free block holds the link to the next
	exactBytes       = 64
	maxSlabBlock     = 256 << 10
	classesPerDouble = 16
	exactClasses     = exactBytes - minBlockBytes + 1
	numClasses       = exactClasses + 12*classesPerDouble
	largeClass       = 255
	maxSlabPages     = 32
)

// classOf returns the class that serves n bytes, for n up to maxSlabBlock.
func classOf(n int) int {
	if n <= exactBytes {
		return max(n-minBlockBytes, 0)
	}
	shift := bits.Len(uint(n-1)) - 5
	return exactClasses + (shift-3)*classesPerDouble + (n-1)>>shift
}

func classBytes(class int) int {
	if class < exactClasses {
		return class + minBlockBytes
	}
	class -= exactClasses
	return (class%classesPerDouble + classesPerDouble + 1) << (class/classesPerDouble + 2)
}

// slabPages returns the shortest run of pages that blocks of this size fill with little left over.
func slabPages(blockBytes int) int {
	for pages := 1; pages < maxSlabPages; pages++ {
		if span := pages * pageBytes; span >= blockBytes && span%blockBytes <= span/64 {
			return pages
		}
	}
	return maxSlabPages
}

// Fit returns the size of the block that a request for n bytes gets. When n is a multiple of 64, so is
// the result, and the block is aligned to a cache line.
func Fit(n int) int {
	if n > maxSlabBlock {
		return pagesFor(n) * pageBytes
	}
	return classBytes(classOf(n))
}

func pagesFor(n int) int { return (n + pageBytes - 1) / pageBytes }
