// Package results keeps the latest figures of every measurement, and writes the documents that show them.
//
// The figures are in one file, with a line for each job, so that a run of a few jobs replaces only theirs. The results
// page, the README's table and the chart are all drawn from that file, and hold no figure of their own.
package results
