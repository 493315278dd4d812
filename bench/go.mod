module github.com/sorreldb/sorrel/bench

go 1.26.0

require (
	github.com/HdrHistogram/hdrhistogram-go v1.4.0
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63
	golang.org/x/sys v0.50.0
)
