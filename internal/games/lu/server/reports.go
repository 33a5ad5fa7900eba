package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/protocol/lu"
)

var errTooManyReports = errors.New("the operator has yet to clear your earlier ones")

// A bugReport is what a player wrote in the client's help window.
type bugReport struct {
	ID            int64     `json:"id,omitempty"`
	Time          time.Time `json:"time"`
	Account       string    `json:"account"`
	Character     string    `json:"character"`
	Map           uint16    `json:"map"`
	Body          string    `json:"body"`
	Selection     string    `json:"selection"`
	OtherPlayer   string    `json:"other_player"`
	ClientVersion string    `json:"client_version"`
}

func (c *connection) reportBug(m *lu.ReportBug) error {
	s, a := c.server, c.login.session.Account()
	report := bugReport{
		Time: s.env.Clock.Now().UTC().Truncate(time.Second), Account: a.Name, Character: c.presence.name,
		Map:  c.player.Status().Zone.Map,
		Body: m.Body, Selection: m.Selection, OtherPlayer: m.OtherPlayerID, ClientVersion: m.ClientVersion,
	}
	err := s.options.CheckLength(m.Body + m.Selection + m.OtherPlayerID + m.ClientVersion)
	if err == nil {
		err = s.storage.addBugReport(a.ID, report, s.options.MaxBugReports)
	}
	if err != nil {
		c.notice("Your report was not kept: " + err.Error() + ".")
		return err
	}
	c.conn.Log.Info("kept a bug report", "character", c.presence.name)
	return nil
}

func (s *storage) addBugReport(account int64, report bugReport, limit int) error {
	return s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		count, err := q.CountBugReportsOf(ctx, account)
		if err != nil {
			return err
		}
		if count >= int64(limit) {
			return errTooManyReports
		}
		return q.AddBugReport(ctx, db.AddBugReportParams{Account: account, Report: toJSON(report)})
	})
}

func (s *Server) listBugReports(r *http.Request) (any, error) {
	rows, err := s.storage.read.BugReports(r.Context())
	reports := make([]bugReport, len(rows))
	for i, row := range rows {
		err = errors.Join(err, fromJSON(row.Report, &reports[i]))
		reports[i].ID = row.ID
	}
	return reports, err
}

func (s *Server) deleteBugReport(r *http.Request) (any, error) {
	id := r.PathValue("id")
	return struct{}{}, s.storage.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		rows, err := q.DeleteBugReport(ctx, int64(parseID(id)))
		return ifNoRows(rows, err, httpapi.Errorf(http.StatusNotFound, "there is no bug report %.20q", id))
	})
}
