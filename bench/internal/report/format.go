package report

import (
	"fmt"
	"time"
)

// Count formats a number with a k or M suffix.
func Count(v float64) string {
	switch {
	case v >= 1e6:
		return Number(v/1e6) + "M"
	case v >= 1e3:
		return Number(v/1e3) + "k"
	}
	return Number(v)
}

// Time formats nanoseconds.
func Time(ns float64) string {
	switch d := time.Duration(ns); {
	case d >= time.Millisecond:
		return Number(ns/1e6) + " ms"
	case d >= time.Microsecond:
		return Number(ns/1e3) + " µs"
	}
	return Number(ns) + " ns"
}

// Megabytes formats bytes as millions.
func Megabytes(bytes float64) string { return Number(bytes/1e6) + " MB" }

// Times formats a factor.
func Times(factor float64) string { return Number(factor) + "x" }

// Percent formats a fraction.
func Percent(fraction float64) string { return Number(100*fraction) + "%" }

// Number formats v to about three digits.
func Number(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}
