package lu

import (
	"context"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A Letter is one that the player sends. The title has at most 49 characters, and the body 399.
type Letter struct {
	To, Title, Body string
	// Count items of the stack Attachment go with it, unless that is 0.
	Attachment lu.ObjectID
	Count      uint16
}

// SendMail sends a letter, for which the player pays postage.
func (c *Client) SendMail(ctx context.Context, letter Letter) error {
	answer, err := askInZone[*lu.MailCreateResponse](ctx, c, &lu.MailCreateRequest{
		RecipientName: letter.To, Title: letter.Title, Body: letter.Body,
		AttachmentID: letter.Attachment, AttachmentCount: letter.Count,
	})
	if err != nil {
		return err
	}
	return refusedUnless(answer.Result, lu.MailSendResultSent)
}

// Mail asks for the letters in the player's mailbox.
func (c *Client) Mail(ctx context.Context) ([]lu.Letter, error) {
	answer, err := askInZone[*lu.MailListResponse](ctx, c, new(lu.MailListRequest))
	if err != nil {
		return nil, err
	}
	return answer.Letters, refusedIf(answer.Throttled != 0)
}

// TakeAttachment moves what a letter holds into the player's bags.
func (c *Client) TakeAttachment(ctx context.Context, letter lu.ObjectID) error {
	request := &lu.MailContentCollectRequest{MailID: letter, RecipientID: c.Self().ID}
	answer, err := askInZone[*lu.MailContentCollectResponse](ctx, c, request)
	if err != nil {
		return err
	}
	return refusedUnless(answer.Result, lu.MailCollectResultCollected)
}

// DeleteLetter throws away a letter that holds nothing.
func (c *Client) DeleteLetter(ctx context.Context, letter lu.ObjectID) error {
	answer, err := askInZone[*lu.MailDeleteResponse](ctx, c, &lu.MailDeleteRequest{MailID: letter, RecipientID: c.Self().ID})
	if err != nil {
		return err
	}
	return refusedUnless(answer.Result, lu.MailDeleteResultDeleted)
}
