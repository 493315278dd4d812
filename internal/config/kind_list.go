package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxBindAddresses = 16
	bindFailure      = "Failed to bind to specified addresses."
)

// A replyError is worded exactly as Redis words it, capital and full stop included.
type replyError string

func (e replyError) Error() string { return string(e) }

var addresses = list("up to 16 addresses", func(args []string, _ string) (string, error) {
	if len(args) > maxBindAddresses {
		return "", replyError("Too many bind addresses specified.")
	}
	for _, arg := range args {
		// No host is named like this, and it would not split back into the same words.
		if arg == "" || strings.ContainsFunc(arg, unicode.IsSpace) || strings.ContainsAny(arg, `"'`) {
			return "", replyError(bindFailure)
		}
	}
	return strings.Join(args, " "), nil
})

var savePoints = list("pairs of seconds and changes", func(args []string, _ string) (string, error) {
	const invalid = replyError("Invalid save parameters")
	if len(args)%2 != 0 {
		return "", invalid
	}
	words := make([]string, len(args))
	for i, arg := range args {
		n, ok := parseLoose(arg)
		if isSeconds := i%2 == 0; !ok || n < 0 || isSeconds && n == 0 {
			return "", invalid
		}
		words[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(words, " "), nil
})

// bufferLimits changes only the classes that are named.
var bufferLimits = list("class, hard size, soft size, seconds", func(args []string, old string) (string, error) {
	const wordsPerClass = 4
	if len(args)%wordsPerClass != 0 {
		return "", replyError("Wrong number of arguments in buffer limit configuration.")
	}
	words := strings.Fields(old)
	for limit := range slices.Chunk(args, wordsPerClass) {
		class := lower(limit[0])
		if class == "replica" {
			class = "slave"
		}
		at := slices.Index([]string{"normal", "slave", "pubsub"}, class)
		if at < 0 {
			return "", replyError("Invalid client class specified in buffer limit configuration.")
		}
		hard, hardOK := parseSize(limit[1])
		soft, softOK := parseSize(limit[2])
		seconds, secondsOK := parseLoose(limit[3])
		if !hardOK || !softOK || !secondsOK || seconds < 0 {
			return "", replyError("Error in hard, soft or soft_seconds setting in buffer limit configuration.")
		}
		copy(words[at*wordsPerClass:], []string{
			class, strconv.FormatUint(hard, 10), strconv.FormatUint(soft, 10), strconv.FormatInt(seconds, 10),
		})
	}
	return strings.Join(words, " "), nil
})

var oomScores = list("three of -2000 to 2000", func(args []string, _ string) (string, error) {
	if len(args) != 3 {
		return "", errArity
	}
	words := make([]string, len(args))
	for i, arg := range args {
		n, ok := parseLoose(arg)
		if !ok || n < -2000 || n > 2000 {
			return "", replyError("Invalid oom-score-adj-values, elements must be between -2000 and 2000.")
		}
		words[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(words, " "), nil
})

var percentiles = list("numbers from 0 to 100", func(args []string, _ string) (string, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		f, err := strconv.ParseFloat(arg, 64)
		if err != nil || math.IsNaN(f) || strings.Contains(arg, "_") {
			return "", replyError("Invalid latency-tracking-info-percentiles parameters")
		}
		if f < 0 || f > 100 {
			return "", errors.New("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]")
		}
		words[i] = strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(f, 'f', 6, 64), "0"), ".")
	}
	return strings.Join(words, " "), nil
})

var primaryAddress = list("host and port, or `no one`", func(args []string, _ string) (string, error) {
	if len(args) != 2 {
		return "", errArity
	}
	if lower(args[0]) == "no" && lower(args[1]) == "one" {
		return "", nil
	}
	if strings.Contains(args[0], " ") {
		return "", errors.New("the host name contains a space")
	}
	port, ok := parseLoose(args[1])
	if !ok || port < 0 || port > 65535 {
		return "", replyError("Invalid master port")
	}
	return args[0] + " " + strconv.FormatInt(port, 10), nil
})

var shutdownOptions = enumSet("default", "save", "nosave", "now", "force").then(func(text string) (string, error) {
	if strings.HasPrefix(text, "save nosave") {
		return "", errors.New("shutdown options SAVE and NOSAVE can't be used simultaneously")
	}
	return text, nil
})

var slotStatistics = enumSet("no", "yes", "cpu", "net", "mem").then(func(text string) (string, error) {
	if strings.HasPrefix(text, "yes") || text == "cpu net mem" {
		return "yes", nil
	}
	return text, nil
})
