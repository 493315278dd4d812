// Package sortcmd has SORT, which reads lists, sets and sorted sets, and through patterns any string or hash.
package sortcmd
