// Package config declares Sorrel's settings and holds their values.
//
// Each setting is declared once, in a settings_*.go file. The file parser, the
// flags, CONFIG GET, SET and REWRITE and docs/configuration.md all derive from
// that declaration.
//
// A setting has one of three effects: it fills a field of [Values]; it belongs
// to a feature that Sorrel lacks; or it has no meaning here. A value that asks
// for a missing feature is never ignored: [Store.Check] and [Store.Set] refuse
// it.
//
// The package reads and rewrites configuration files and changes nothing else
// in the process, not even the working directory.
package config
