package console

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// direct avoids the default transport, which could hand the token to a proxy.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: 5 * time.Minute}}

// Call runs an operator action. The request is nil, an [io.Reader] or a value
// to send as JSON; the result is an [io.Writer] or a value to decode JSON into.
// A refusal is an [*httpapi.Error].
func (a Access) Call(ctx context.Context, method, path string, request, result any) error {
	body, isReader := request.(io.Reader)
	if !isReader && request != nil {
		encoded, err := json.Marshal(request)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://"+a.Address+path, body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+a.Token)
	resp, err := direct.Do(req)
	if err != nil {
		return fmt.Errorf("the server did not answer: %w", err)
	}
	defer func() { _ = resp.Body.Close() }()

	if resp.StatusCode != http.StatusOK {
		refusal := &httpapi.Error{Status: resp.StatusCode}
		if json.NewDecoder(resp.Body).Decode(refusal) != nil {
			refusal.Message = fmt.Sprintf("the server answered %s; check that it is the same version of retrowire", resp.Status)
		}
		return refusal
	}
	if w, ok := result.(io.Writer); ok {
		_, err := io.Copy(w, resp.Body)
		return err
	}
	return json.NewDecoder(resp.Body).Decode(result)
}
