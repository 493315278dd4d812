// Package soak runs Sorrel with its default settings under a modest mixed load for a long time, and fails if its
// memory, disk use, open files or latency drift.
//
// The data does not grow (traffic.go), so whatever does is a leak. The clients sleep between requests, unlike those of
// package load, so that a soak can run beside other work.
package soak
