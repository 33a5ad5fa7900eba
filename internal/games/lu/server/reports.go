package server

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"time"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/store"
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
	p := c.player
	report := bugReport{
		Time: time.Now().UTC().Truncate(time.Second), Account: p.session.Account().Name, Character: p.name, Map: p.place.Map,
		Body: m.Body, Selection: m.Selection, OtherPlayer: m.OtherPlayerID, ClientVersion: m.ClientVersion,
	}
	err := c.checkLength(m.Body + m.Selection + m.OtherPlayerID + m.ClientVersion)
	if err == nil {
		err = c.withDisk(func(ctx context.Context) error {
			return c.storage.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
				const insert = `INSERT INTO lu_bug_reports (account, report)
					SELECT ?1, ?2 WHERE (SELECT count(*) FROM lu_bug_reports WHERE account = ?1) < ?3`
				return mustChange(ctx, tx, errTooManyReports, insert, p.account, asJSON{report}, c.options.MaxBugReports)
			})
		})
	}
	if err != nil {
		p.notice("Your report was not kept: " + err.Error() + ".")
		return err
	}
	c.conn.Log.Info("kept a bug report", "character", p.name)
	return nil
}

func (s *Server) listBugReports(r *http.Request) (any, error) {
	reports := []bugReport{}
	err := s.storage.Each(r.Context(), func(row *sql.Rows) error {
		var report bugReport
		err := row.Scan(asJSON{&report}, &report.ID)
		reports = append(reports, report)
		return err
	}, "SELECT report, id FROM lu_bug_reports ORDER BY id")
	return reports, err
}

func (s *Server) deleteBugReport(r *http.Request) (any, error) {
	id := r.PathValue("id")
	missing := httpapi.Errorf(http.StatusNotFound, "there is no bug report %.20q", id)
	return struct{}{}, s.storage.Commit(r.Context(), func(ctx context.Context, tx *store.Tx) error {
		return mustChange(r.Context(), tx, missing, "DELETE FROM lu_bug_reports WHERE id = ?", id)
	})
}
