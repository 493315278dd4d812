// Package clients tests the built sorrel binary with the clients that people
// use, unchanged. It is a module of its own so that Sorrel does not depend on
// them. Run it with: go -C clients test ./...
package clients
