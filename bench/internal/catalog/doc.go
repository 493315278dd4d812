// Package catalog derives a workload for every data command from its declaration.
//
// A command's group picks its data (datasets.go), and the names in its syntax pick its arguments (derive.go). What a
// declaration cannot say is a line of recipes.go: which command refills what this one takes, or which option makes it
// do its usual work.
package catalog
