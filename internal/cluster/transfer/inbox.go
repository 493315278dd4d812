package transfer

import (
	"sync"

	"github.com/sorreldb/sorrel/internal/bell"
)

// maxInFlightBytes is how far the sender may be ahead of the receiver's reports. The receiver has room for that much, so
// it always reads, and a link does not look dead when it is only the target's data that is busy.
const maxInFlightBytes = 4 << 20

// inbox holds the commands that have come, until they are run.
type inbox struct {
	filled bell.Bell

	mu    sync.Mutex
	data  []byte
	ended bool
}

// add takes a packet, and reports whether it is the last.
func (in *inbox) add(packet []byte) (last bool, _ error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case len(packet) == 1 && packet[0] == packetEnd:
		in.ended = true
	case len(packet) == 0 || packet[0] != packetCommands || len(in.data)+len(packet) > maxInFlightBytes+2*packetBytes:
		return false, errMalformed
	default:
		in.data = append(in.data, packet[1:]...)
	}
	in.filled.Ring()
	return in.ended, nil
}

// take returns all that has come, in exchange for a buffer.
func (in *inbox) take(spare []byte) (data []byte, ended bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	data, in.data = in.data, spare[:0]
	return data, in.ended
}
