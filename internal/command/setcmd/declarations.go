package setcmd

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
)

// Commands declares the family.
func Commands() []handler.Command {
	return slices.Concat(
		setCommands(),
		setSampleCommands(),
		setAlgebraCommands(),
	)
}
