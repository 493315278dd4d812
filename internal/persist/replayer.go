package persist

import "errors"

// ErrReplied marks a Replayer's error that is the reply of a command which it could run.
var ErrReplied = errors.New("replied")

// Replayer runs commands that have run before. It shuts out all others from its first until Pause.
type Replayer interface {
	// Expect is a hint of the next frames, none of them empty.
	Expect(frames [][]byte)
	Frame(frame []byte) error
	Command(db int, args [][]byte) error
	// Libraries loads function libraries from their sources.
	Libraries(sources ...string) error
	// ImportState takes what the Host gave.
	ImportState(saved string) error
	Pause()
	// Empty removes every key and library, and any import, unnoticed by blocked clients, and pauses.
	Empty()
}
