package config

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

const (
	minInt32  = math.MinInt32
	maxInt32  = math.MaxInt32
	maxUint32 = math.MaxUint32
	maxInt64  = math.MaxInt64
	maxUint64 = math.MaxUint64
)

var (
	portNumber = integer(0, 65535)
	count32    = integer(0, maxInt32)
	count64    = integer(0, maxInt64)
	byteCount  = size(0, maxInt64)
)

func errRange(lo, hi any) error {
	return fmt.Errorf("argument must be between %v and %v inclusive", lo, hi)
}

func integer(lo, hi int64) kind {
	doc := fmt.Sprintf("%d to %d", lo, hi)
	switch {
	case lo == minInt32:
		doc = "integer"
	case hi >= maxInt32:
		doc = fmt.Sprintf("%d or more", lo)
	}
	return scalar(doc, func(arg string) (string, error) {
		n, ok := parseStrict(arg)
		if !ok {
			return "", errors.New("argument couldn't be parsed into an integer")
		}
		if n < lo || n > hi {
			return "", errRange(lo, hi)
		}
		return arg, nil
	})
}

// parseStrict accepts only an integer's one spelling: not +1, 01 or -0.
func parseStrict(arg string) (int64, bool) {
	n, err := strconv.ParseInt(arg, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == arg
}

// parseLoose reads a number inside a list, where Redis allows a sign and
// leading zeros, takes an empty word for 0 and saturates on overflow.
func parseLoose(arg string) (int64, bool) {
	n, err := strconv.ParseInt(arg, 10, 64)
	return n, arg == "" || !errors.Is(err, strconv.ErrSyntax)
}

// clamp moves a number into a range instead of refusing it.
func clamp(lo, hi int64) func(string) (string, error) {
	return func(text string) (string, error) {
		return strconv.FormatInt(min(max(number(text), lo), hi), 10), nil
	}
}

func size(lo, hi uint64) kind {
	doc := "size"
	if lo > 1 {
		doc = fmt.Sprintf("size, %d or more", lo)
	}
	return scalar(doc, func(arg string) (string, error) {
		n, ok := parseSize(arg)
		if !ok {
			return "", errors.New("argument must be a memory value")
		}
		if n < lo || n > hi {
			return "", errRange(lo, hi)
		}
		return strconv.FormatUint(n, 10), nil
	})
}

// parseSize reads digits and a unit, either of which may be missing. It
// saturates on overflow, so that a huge limit never wraps round to a small one.
func parseSize(arg string) (uint64, bool) {
	suffix := strings.TrimLeft(arg, "0123456789")
	var unit uint64
	switch lower(suffix) {
	case "", "b":
		unit = 1
	case "k":
		unit = 1e3
	case "m":
		unit = 1e6
	case "g":
		unit = 1e9
	case "kb":
		unit = 1 << 10
	case "mb":
		unit = 1 << 20
	case "gb":
		unit = 1 << 30
	default:
		return 0, false
	}
	// The only possible error is overflow, for which the result is the maximum.
	n, _ := strconv.ParseUint("0"+strings.TrimSuffix(arg, suffix), 10, 64)
	if overflow, total := bits.Mul64(n, unit); overflow == 0 {
		return total, true
	}
	return maxUint64, true
}

var sizePercentOrAuto = scalar("size, percentage or `auto`", func(arg string) (string, error) {
	if lower(arg) == "auto" {
		return "auto", nil
	}
	errPercent := errors.New("percentage argument must be less or equal to 100")
	if n, ok := parseSize(arg); ok {
		if n > maxInt64 {
			return "", errPercent
		}
		return strconv.FormatUint(n, 10), nil
	}
	digits, isPercent := strings.CutSuffix(arg, "%")
	switch n, ok := parseStrict(digits); {
	case !isPercent || !ok || n < 0:
		return "", errors.New("argument must be a memory or percent value")
	case n > 100:
		return "", errPercent
	case n == 0:
		return "0", nil
	}
	return arg, nil
})

var permissions = scalar("octal, 0 to 777", func(arg string) (string, error) {
	n, err := strconv.ParseInt(arg, 8, 64)
	if err != nil && arg != "" {
		return "", errors.New("argument couldn't be parsed as an octal number")
	}
	if n < 0 || n > 0o777 {
		return "", errRange(0, 777)
	}
	return strconv.FormatInt(n, 8), nil
})
