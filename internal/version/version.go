// Package version holds the two version numbers that the server reports.
package version

const (
	// Sorrel is this program's own version.
	Sorrel = "0.1.0"
	// Redis is the release whose behaviour Sorrel matches. Clients choose features by it.
	Redis = "8.8.0"
)
