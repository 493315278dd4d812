//go:build !linux

package mem

// physicalBytes stands for the machine's size where it is not asked: it gives a heap of 256 GiB.
func physicalBytes() int { return 64 << 30 }

func refuseHugePages([]byte) {}

func remap(b []byte, n int) ([]byte, error) {
	grown, err := mapScratch(n)
	if err != nil {
		return nil, err
	}
	copy(grown, b)
	return grown, unreserve(b)
}

// ResidentBytes returns the resident size of the process, and whether the system tells it.
func ResidentBytes() (int, bool) { return 0, false }
