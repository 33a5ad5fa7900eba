package follow

import (
	"errors"
	"net/url"
	"strings"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
)

// A Link is a board's link, taken apart.
type Link struct {
	socket url.URL
	secret string
}

// ParseLink reads a link as people paste it. Its errors never repeat the link, which is a secret.
func ParseLink(text string) (Link, error) {
	u, err := url.Parse(strings.Trim(text, " \t\r\n\"'<>"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return Link{}, errors.New("the link must begin with http:// or https://; copy it from the tracker's Help")
	}
	base, isBoard := strings.CutSuffix(strings.TrimSuffix(u.Path, "/"), api.PageRoute)
	switch {
	case !isBoard:
		return Link{}, errors.New("that is not the link of a board; copy it from the tracker's Help")
	case u.Fragment == "":
		return Link{}, errors.New("the link lacks its part after #, which the address bar hides; " +
			"copy it from the tracker's Help, and put it in quotes")
	}
	socket := url.URL{Scheme: u.Scheme, Host: u.Host, Path: base + api.SocketRoute}
	return Link{socket: socket, secret: u.Fragment}, nil
}
