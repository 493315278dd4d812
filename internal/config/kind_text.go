package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// consistsOf reports whether text has only the given ASCII characters.
func consistsOf(text, allowed string) bool { return strings.Trim(text, allowed) == "" }

// baseName is a name without a directory. noun is "filename" or "dirname".
func baseName(setting, noun string, mayBeEmpty bool) kind {
	return plainText.then(func(text string) (string, error) {
		if text == "" && !mayBeEmpty {
			return "", fmt.Errorf("%s can't be empty", setting)
		}
		if strings.ContainsAny(text, `/\`) {
			return "", fmt.Errorf("%s can't be a path, just a %s", setting, noun)
		}
		return text, nil
	})
}

var hostname = plainText.then(checkHostname)

func checkHostname(text string) (string, error) {
	if len(text) >= 256 {
		return "", replyError("Hostnames must be less than 256 characters")
	}
	if !consistsOf(text, alphanumeric+"-.") {
		return "", replyError("Hostnames may only contain alphanumeric characters, hyphens or dots")
	}
	return text, nil
}

var ipOrHostname = plainText.then(func(text string) (string, error) {
	if ip, err := netip.ParseAddr(text); err == nil && ip.Zone() == "" {
		return text, nil
	}
	if len(text) >= 46 {
		return "", replyError("Hostnames for cluster-announce-ip must be less than 46 characters")
	}
	return checkHostname(text)
})

var nodeName = plainText.then(func(text string) (string, error) {
	for _, c := range []byte(text) {
		if c <= ' ' || strings.IndexByte("!\"#$%&'()*+,:;<=>?@[\\]^{|}~\x7f", c) >= 0 {
			return "", replyError("Announced human node name contained invalid character")
		}
	}
	return text, nil
})

var titleTemplate = plainText.then(func(text string) (string, error) {
	// The variables that may be empty expand to nothing, since a blank title is invalid.
	title := strings.NewReplacer(
		"{{", "x", "{title}", "x", "{listen-addr}", "x", "{port}", "x", "{tls-port}", "x", "{config-file}", "x",
		"{server-mode}", "", "{unixsocket}", "",
	).Replace(text)
	if strings.Contains(title, "{") || consistsOf(title, " ") {
		return "", errors.New("template format is invalid or contains unknown variables")
	}
	return text, nil
})

var eventClasses = scalar("event class letters", func(arg string) (string, error) {
	const (
		inA    = "g$lshzxetda"
		unlike = "noc" // not part of A
		others = "KEmSTIV"
	)
	if !consistsOf(arg, "A"+inA+unlike+others) {
		return "", replyError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.")
	}
	given := func(order string) string {
		return strings.Map(func(class rune) rune {
			if strings.ContainsRune(arg, class) {
				return class
			}
			return -1
		}, order)
	}
	if strings.Contains(arg, "A") || given(inA) == inA {
		return "A" + given(unlike+others), nil
	}
	return given(inA + unlike + others), nil
})

// showEventClasses leaves out what Redis does not print beside A, though it is in force.
func showEventClasses(text string) string {
	if rest, all := strings.CutPrefix(text, "A"); all {
		return "A" + strings.TrimLeft(rest, "noc")
	}
	return text
}
