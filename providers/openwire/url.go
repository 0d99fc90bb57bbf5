package openwire

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const (
	defaultPort    = "61616"
	defaultTLSPort = "61617"
)

type host struct {
	address string
	tls     bool
}

type location struct {
	hosts []host
	user  *url.Userinfo
}

// The URL may hold a password, so no error repeats any of it.
var errMalformedURL = errors.New("must be activemq://HOST:PORT, with more hosts after commas, or failover:(tcp://HOST:PORT,…)")

// parseURL reads activemq://a,b and Java's failover:(tcp://a,ssl://b).
func parseURL(text string) (location, error) {
	const failover = "failover:"
	if len(text) >= len(failover) && strings.EqualFold(text[:len(failover)], failover) {
		// Hosts are always tried in order, which is all that this option asks for.
		text = strings.TrimSuffix(strings.TrimPrefix(text[len(failover):], "//"), "?randomize=false")
		if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
			text = text[1 : len(text)-1]
		}
	}
	if strings.Contains(text, "?") {
		return location{}, errors.New(`has options after a "?", which only Java's client reads; ` +
			"remove them, and use settings such as connect_timeout and inactivity_timeout")
	}
	var found location
	scheme := ""
	for part := range strings.SplitSeq(text, ",") {
		if part = strings.TrimSpace(part); !strings.Contains(part, "://") {
			part = scheme + "://" + part
		}
		parsed, err := url.Parse(part)
		if err != nil || parsed.Hostname() == "" || strings.Trim(parsed.Path, "/") != "" || parsed.Fragment != "" {
			return location{}, errMalformedURL
		}
		if parsed.User != nil {
			if len(found.hosts) > 0 {
				// What was taken for a host may be the start of a password with a comma in it.
				return location{}, errMalformedURL
			}
			found.user = parsed.User
		}
		scheme = parsed.Scheme
		next, err := hostOf(parsed)
		if err != nil {
			return location{}, err
		}
		found.hosts = append(found.hosts, next)
	}
	return found, nil
}

func hostOf(parsed *url.URL) (host, error) {
	var h host
	port := parsed.Port()
	switch parsed.Scheme {
	case "activemq", "tcp", "nio":
		port = cmp.Or(port, defaultPort)
	case "activemq+ssl", "ssl", "nio+ssl":
		port, h.tls = cmp.Or(port, defaultTLSPort), true
	default:
		return host{}, errMalformedURL
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return host{}, fmt.Errorf("has a port that is not from 1 to %d", 1<<16-1)
	}
	h.address = net.JoinHostPort(parsed.Hostname(), port)
	return h, nil
}
