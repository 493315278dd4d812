package command

import (
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/tracking"
)

const (
	errTwoRedirects     handler.Error = "ERR A client can only redirect to a single other client"
	errNoRedirectTarget handler.Error = "ERR The client ID you want redirect to does not exist"
	errPrefixAlone      handler.Error = "ERR PREFIX option requires BCAST mode to be enabled"
	errSwitchBroadcast  handler.Error = "ERR You can't switch BCAST mode on/off before disabling tracking for this client, " +
		"and then re-enabling it with a different mode."
	errOptionalBroadcast handler.Error = "ERR OPTIN and OPTOUT are not compatible with BCAST"
	errOptInAndOut       handler.Error = "ERR You can't specify both OPTIN mode and OPTOUT mode"
	errSwitchOpt         handler.Error = "ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, " +
		"and then re-enabling it with a different mode."
	errCachingUntracked handler.Error = "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled"
	errCachingYes       handler.Error = "ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode."
	errCachingNo        handler.Error = "ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode."
)

// maxPrefixesOnLoop is how many prefixes a loop may compare with each other, or drop.
const maxPrefixesOnLoop = 64

func parseTracking(c *Call) (o tracking.Options, prefixes []string, err error) {
	for i := 3; i < len(c.Args); i++ {
		switch option, hasValue := c.Args[i], i+1 < len(c.Args); {
		case handler.Is(option, "redirect") && hasValue:
			if i++; o.Redirect != nil {
				return o, nil, errTwoRedirects
			}
			if o.Redirect, err = c.redirectTarget(i); err != nil {
				return o, nil, err
			}
		case handler.Is(option, "prefix") && hasValue:
			i++
			prefixes = append(prefixes, string(c.Args[i]))
		case handler.Is(option, "bcast"):
			o.Broadcast = true
		case handler.Is(option, "optin"):
			o.OptIn = true
		case handler.Is(option, "optout"):
			o.OptOut = true
		case handler.Is(option, "noloop"):
			o.NoLoop = true
		default:
			return o, nil, handler.ErrSyntax
		}
	}
	return o, prefixes, nil
}

func (c *Call) redirectTarget(i int) (*tracking.Receiver, error) {
	id, err := c.Int(i)
	if err != nil {
		return nil, err
	}
	target := c.Instance().clients.find(id)
	if target == nil {
		return nil, errNoRedirectTarget
	}
	return &tracking.Receiver{ID: id, Queue: &target.Pushes, Subscribed: target.isSubscriber}, nil
}

func clientTracking(c *Call) error {
	o, prefixes, err := parseTracking(c)
	if err != nil {
		return err
	}
	client := c.Client
	if len(prefixes)+client.tracker.PrefixCount() > maxPrefixesOnLoop {
		if err := c.LeaveLoop(); err != nil {
			return err
		}
	}
	switch {
	case handler.Is(c.Args[2], "off"):
		client.stopTracking()
	case !handler.Is(c.Args[2], "on"):
		return handler.ErrSyntax
	default:
		if err := checkTracking(client.tracker, o, prefixes); err != nil {
			return err
		}
		if o.Broadcast && len(prefixes) == 0 {
			prefixes = []string{""}
		}
		c.Instance().tracking.Start(client.tracker, &client.Pushes, o, prefixes)
		client.setSpecial(tracks, true)
	}
	c.Reply.OK()
	return nil
}

func checkTracking(tracker *tracking.Tracker, o tracking.Options, prefixes []string) error {
	switch old := tracker.Options(); {
	case !o.Broadcast && len(prefixes) > 0:
		return errPrefixAlone
	case old != nil && old.Broadcast != o.Broadcast:
		return errSwitchBroadcast
	case o.Broadcast && (o.OptIn || o.OptOut):
		return errOptionalBroadcast
	case o.OptIn && o.OptOut:
		return errOptInAndOut
	case old != nil && (o.OptIn && old.OptOut || o.OptOut && old.OptIn):
		return errSwitchOpt
	}
	existing := tracker.Prefixes()
	for i, prefix := range prefixes {
		if err := checkOverlap(prefix, existing, "an existing"); err != nil {
			return err
		}
		if err := checkOverlap(prefix, prefixes[i+1:], "another provided"); err != nil {
			return err
		}
	}
	return nil
}

func checkOverlap(prefix string, others []string, described string) error {
	for _, other := range others {
		if strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) {
			return handler.Errorf("ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap.",
				shownLabel(prefix), described, shownLabel(other))
		}
	}
	return nil
}

func (c *Client) stopTracking() {
	c.instance.tracking.Stop(c.tracker)
	c.setSpecial(tracks|cachingChosen, false)
}

func clientCaching(c *Call) error {
	switch o, yes, no := c.Client.tracker.Options(), handler.Is(c.Args[2], "yes"), handler.Is(c.Args[2], "no"); {
	case o == nil:
		return errCachingUntracked
	case !yes && !no:
		return handler.ErrSyntax
	case yes && !o.OptIn:
		return errCachingYes
	case no && !o.OptOut:
		return errCachingNo
	}
	c.Client.setSpecial(cachingChosen, true)
	c.Reply.OK()
	return nil
}

// redirection returns -1 without tracking, and 0 for a client that gets its own invalidations.
func redirection(o *tracking.Options) int64 {
	switch {
	case o == nil:
		return -1
	case o.Redirect == nil:
		return 0
	}
	return o.Redirect.ID
}

func clientGetRedir(c *Call) error {
	c.Reply.Int(redirection(c.Client.tracker.Options()))
	return nil
}

func clientTrackingInfo(c *Call) error {
	tracker, flags := c.Client.tracker, []string{"off"}
	if tracker.PrefixCount() > maxPrefixesOnLoop {
		if err := c.LeaveLoop(); err != nil {
			return err
		}
	}
	o, chosen := tracker.Options(), c.Client.special&cachingChosen != 0
	if o != nil {
		flags = namesOfSet([]namedFlag{
			{"on", true}, {"bcast", o.Broadcast}, {"optin", o.OptIn}, {"caching-yes", o.OptIn && chosen},
			{"optout", o.OptOut}, {"caching-no", o.OptOut && chosen}, {"noloop", o.NoLoop}, {"broken_redirect", tracker.Broken()},
		})
	}
	c.Reply.Map(3)
	c.Reply.BulkString("flags")
	c.Reply.Set(len(flags))
	for _, flag := range flags {
		c.Reply.BulkString(flag)
	}
	c.Reply.IntField("redirect", redirection(o))
	prefixes := tracker.Prefixes()
	c.Reply.BulkString("prefixes")
	c.Reply.Array(len(prefixes))
	for _, prefix := range prefixes {
		c.Reply.BulkString(prefix)
	}
	return nil
}

type namedFlag struct {
	name string
	set  bool
}

func namesOfSet(flags []namedFlag) (names []string) {
	for _, f := range flags {
		if f.set {
			names = append(names, f.name)
		}
	}
	return names
}
