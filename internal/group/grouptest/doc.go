// Package grouptest is what the tests of groups and of clusters share: machines that lose power, a network that can be
// cut, and a history of operations with its judge. It does not import package group, whose own tests use it.
package grouptest
