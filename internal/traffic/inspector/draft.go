package inspector

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

// A draft is a message that a person is working on. The page names where it started and lists
// the edits, so the server keeps nothing, and the page needs none of the message's secrets.
type draft struct {
	// It starts as a held message, as a copy of one in the list, or as a new one of that name.
	Held    int    `json:"held"`
	Copy    int    `json:"copy"`
	Compose string `json:"compose"`
	// Connection and From say in whose name a copy or a new message is sent.
	Connection int    `json:"connection"`
	From       string `json:"from"`

	Edits  []rule.Edit `json:"edits"`
	Reveal bool        `json:"reveal"`
}

// A shownDraft is a draft's message, and what can be done to its fields, by their paths.
type shownDraft struct {
	Detail   *detail                  `json:"detail"`
	Editable map[string]rule.Editable `json:"editable"`
}

func (c changer) showDraft(r *http.Request) (any, error) {
	d, m, err := c.readDraft(r)
	if err != nil {
		return nil, err
	}
	return shownDraft{newDetail(0, m, d.Reveal), rule.Editables(m, d.Reveal)}, nil
}

func (c changer) send(r *http.Request) (any, error) {
	d, m, err := c.readDraft(r)
	if err != nil {
		return nil, err
	}
	if d.Held != 0 {
		err = c.interceptor.Release(d.Held, m.Bytes)
	} else {
		err = c.interceptor.Send(d.Connection, m.From, m.Bytes)
	}
	if err != nil {
		return nil, refusal(err)
	}
	return c.state(r)
}

func (c changer) readDraft(r *http.Request) (d draft, m *traffic.Message, err error) {
	if err := httpapi.ReadJSON(r, &d); err != nil {
		return d, nil, err
	}
	m, err = c.startOf(d)
	for i := 0; i < len(d.Edits) && err == nil; i++ {
		m, err = d.Edits[i].Apply(m)
	}
	if err != nil {
		return d, nil, refusal(err)
	}
	return d, m, nil
}

// startOf returns a draft's message before its edits.
func (c changer) startOf(d draft) (*traffic.Message, error) {
	if d.Held != 0 {
		return c.interceptor.FindHeld(d.Held)
	}
	template, err := c.template(d.Connection, d.From)
	if err != nil {
		return nil, err
	}
	if d.Copy == 0 {
		return rule.Compose(template, d.Compose)
	}
	switch original := c.history.snapshot().message(d.Copy); {
	case original == nil:
		return nil, errors.New("there is no such message to copy, or it has made room for newer ones")
	case original.Transport:
		return nil, errors.New("the transport's own messages cannot be sent")
	default:
		return rule.Copy(template, original)
	}
}

func (c changer) template(connection int, from string) (*traffic.Message, error) {
	side, known := map[string]wire.Side{"client": wire.Client, "server": wire.Server}[from]
	if !known {
		return nil, errors.New(`from is "client" or "server"`)
	}
	return c.interceptor.Template(connection, side)
}

// listComposable names the messages that one side of a connection can send now.
func (c changer) listComposable(r *http.Request) (any, error) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	template, err := c.template(id, r.URL.Query().Get("from"))
	if err != nil {
		return nil, refusal(err)
	}
	return slices.Sorted(rule.Composable(template)), nil
}
