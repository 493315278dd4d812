package command

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/config"
)

const redacted = "(redacted)"

// withoutSecrets returns a request as a log or a monitor may show it. That is the request itself if it has none.
func withoutSecrets(command *row, args [][]byte) [][]byte {
	shown := args
	for i := range args {
		if isSecret(command, args, i) {
			if &shown[0] == &args[0] {
				shown = slices.Clone(args)
			}
			shown[i] = []byte(redacted)
		}
	}
	return shown
}

// isSecret reports whether args[i] may be a credential, even in a request that was refused.
func isSecret(command *row, args [][]byte, i int) bool {
	switch command.Name {
	case "auth":
		return i > 0
	case "acl|setuser", "acl|getuser", "acl|deluser", "acl|dryrun":
		return i > 1
	case "hello":
		return i > 1 && (handler.Is(args[i-1], "auth") || handler.Is(args[i-2], "auth"))
	case "migrate":
		return isMigrateSecret(args, i)
	case "config|set":
		return i > 2 && config.IsSensitive(string(args[i-1]))
	}
	return false
}
