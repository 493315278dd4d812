// Package stats has the figures that a server keeps about its commands, for INFO and LATENCY: how often each ran and how
// long it took, the errors by code, and the spikes. All are bounded, whatever clients send.
package stats
