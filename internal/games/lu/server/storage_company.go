package server

import (
	"context"
	"errors"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

// companyJournal implements [company.Journal].
type companyJournal struct{ *storage }

func (s companyJournal) Append(change company.Change) {
	s.journal.Append(journal.Entry{
		Write:   func(ctx context.Context, tx *store.Tx) error { return s.writeCompany(ctx, db.New(tx), &change) },
		Confirm: func() { change.Done(nil) },
		Delayed: change.Delayed,
		Failed:  change.Done,
	})
}

func (s *storage) writeCompany(ctx context.Context, q *db.Queries, change *company.Change) (err error) {
	for _, tie := range change.Ties {
		err = errors.Join(err, unlessDeleted(ctx, q, []lu.ObjectID{tie.From, tie.To}, func() error {
			return q.PutTie(ctx, db.PutTieParams{
				Character: int64(tie.From), Other: int64(tie.To), Kind: int64(tie.Kind), Best: tie.Best,
			})
		}))
	}
	for _, tie := range change.Untied {
		err = errors.Join(err, q.DeleteTie(ctx, db.DeleteTieParams{
			Character: int64(tie.From), Other: int64(tie.To), Kind: int64(tie.Kind),
		}))
	}
	for _, id := range change.DeletedLetters {
		err = errors.Join(err, q.DeleteLetter(ctx, int64(id)))
	}
	return errors.Join(err, s.writeLetters(ctx, q, change.Letters))
}

func (s *storage) writeLetters(ctx context.Context, q *db.Queries, letters []company.Letter) error {
	for _, l := range letters {
		err := unlessDeleted(ctx, q, []lu.ObjectID{l.Recipient}, func() error {
			return q.PutLetter(ctx, db.PutLetterParams{
				ID: int64(l.ID), Recipient: int64(l.Recipient), Sender: int64(l.Sender), SenderName: l.SenderName,
				Title: l.Title, Body: l.Body, Sent: l.Sent.Unix(), Opened: l.Read,
				Lot: int64(l.Attachment.LOT), Count: int64(l.Attachment.Count), Parts: l.Attachment.Parts,
			})
		})
		if err := errors.Join(err, s.saveLastID(ctx, q)); err != nil {
			return err
		}
	}
	return nil
}

// unlessDeleted writes a row that refers to characters. One of them may have been deleted while
// the entry waited, which would have deleted the row too, and must not fail the whole entry.
func unlessDeleted(ctx context.Context, q *db.Queries, characters []lu.ObjectID, write func() error) error {
	for _, id := range characters {
		if n, err := q.CharacterExists(ctx, int64(id)); err != nil || n == 0 {
			return err
		}
	}
	return write()
}

func (s *storage) loadCompany(ctx context.Context) (stored company.Stored, _ error) {
	characters, charactersErr := s.read.CharacterNames(ctx)
	ties, tiesErr := s.read.AllTies(ctx)
	letters, lettersErr := s.read.AllLetters(ctx)
	for _, row := range characters {
		stored.Characters = append(stored.Characters, company.Character{ID: lu.ObjectID(row.ID), Account: row.Account, Name: row.Name})
	}
	for _, row := range ties {
		stored.Ties = append(stored.Ties, company.Tie{
			From: lu.ObjectID(row.Character), To: lu.ObjectID(row.Other), Kind: company.TieKind(row.Kind), Best: row.Best,
		})
	}
	for _, row := range letters {
		stored.Letters = append(stored.Letters, company.Letter{
			ID: lu.ObjectID(row.ID), Recipient: lu.ObjectID(row.Recipient), Sender: lu.ObjectID(row.Sender),
			SenderName: row.SenderName, Title: row.Title, Body: row.Body, Sent: time.Unix(row.Sent, 0), Read: row.Opened,
			Attachment: company.Attachment{LOT: lu.LOT(row.Lot), Count: int32(row.Count), Parts: row.Parts},
		})
	}
	return stored, errors.Join(charactersErr, tiesErr, lettersErr)
}
