// Package httpapi has what the routes of the operator's API share: JSON bodies, and errors with a status.
package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

const maxRequestSize = 64 << 10

// An Action is a route that answers with JSON: its result, or else its error.
type Action func(r *http.Request) (any, error)

func (a Action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, err := a(r)
	if err != nil {
		WriteError(w, err)
		return
	}
	WriteJSON(w, http.StatusOK, result)
}

// An Error is a refusal, with its cause and remedy in words for the operator.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error].
func Errorf(status int, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// WriteError answers with err. Anything but an [*Error] is the server's fault.
func WriteError(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if refusal, ok := errors.AsType[*Error](err); ok {
		status = refusal.Status
	}
	WriteJSON(w, status, Error{Message: err.Error()})
}

// ReadJSON decodes a request's body, and refuses keys that v does not have.
func ReadJSON(r *http.Request, v any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequestSize))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return Errorf(http.StatusBadRequest, "the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

// WriteJSON answers with v.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // A client that has gone cannot be told.
}
