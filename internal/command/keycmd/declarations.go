package keycmd

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
)

// Commands declares the family.
func Commands() []handler.Command {
	return slices.Concat(
		keyCommands(),
		dumpCommands(),
		expiryCommands(),
		scanCommands(),
		objectCommands(),
	)
}
