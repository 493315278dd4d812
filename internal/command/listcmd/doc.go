// Package listcmd has the commands on lists.
package listcmd
