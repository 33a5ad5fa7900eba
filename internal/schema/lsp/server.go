// Package lsp is the language server of .wire files. It works from a [schema.Draft], so that
// names are found and completed while the schema has mistakes.
package lsp

import (
	"context"
	"errors"
	"io"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
)

// A Server answers one editor, one request at a time.
type Server struct {
	// Version is what the server tells the editor of itself.
	Version string
	// Check finds further mistakes, as [schema.Diagnostics], in a protocol that the language accepts.
	Check func(*schema.Protocol) error

	handler   protocol.Handler
	documents map[string]*document // the open ones, by path
	published map[string]bool      // the addresses of the files that were last said to have mistakes
	shutDown  bool
}

// Serve answers until the editor exits or closes the connection. As the protocol asks, it
// is an error if that comes without a request to shut down.
func (s *Server) Serve(ctx context.Context, editor io.ReadWriteCloser) error {
	s.documents = map[string]*document{}
	s.handler = protocol.Handler{
		Initialize:                 s.initialize,
		Shutdown:                   func(*glsp.Context) error { s.shutDown = true; return nil },
		TextDocumentDidOpen:        s.didOpen,
		TextDocumentDidChange:      s.didChange,
		TextDocumentDidSave:        s.didSave,
		TextDocumentDidClose:       s.didClose,
		TextDocumentHover:          s.hover,
		TextDocumentCompletion:     s.complete,
		TextDocumentDefinition:     s.definition,
		TextDocumentDocumentSymbol: s.symbols,
		TextDocumentFormatting:     s.format,
	}
	stream := jsonrpc2.NewBufferedStream(editor, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(ctx, stream, jsonrpc2.HandlerWithError(s.handle)).DisconnectNotify()
	if !s.shutDown {
		return errors.New("the editor left without asking the server to shut down")
	}
	return nil
}

// codeNotInitialized is the protocol's error for a request that comes before "initialize".
const codeNotInitialized = -32002

func (s *Server) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	switch {
	case request.Method == protocol.MethodExit:
		return nil, conn.Close()
	case s.shutDown:
		return refuse(request, jsonrpc2.CodeInvalidRequest, "the server has shut down")
	case !s.handler.IsInitialized() && request.Method != protocol.MethodInitialize:
		return refuse(request, codeNotInitialized, "the server is not initialized")
	}
	call := &glsp.Context{
		Method: request.Method,
		Notify: func(method string, params any) { _ = conn.Notify(ctx, method, params) }, // Serve sees a lost editor.
	}
	if request.Params != nil {
		call.Params = *request.Params
	}
	result, known, valid, err := s.handler.Handle(call)
	switch {
	case !known:
		return refuse(request, jsonrpc2.CodeMethodNotFound, "there is no method "+request.Method)
	case !valid:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return result, err
}

// refuse answers a request with an error. A notification has no answer, and is ignored.
func refuse(request *jsonrpc2.Request, code int64, why string) (any, error) {
	if request.Notif {
		return nil, nil
	}
	return nil, &jsonrpc2.Error{Code: code, Message: why}
}

func (s *Server) initialize(*glsp.Context, *protocol.InitializeParams) (any, error) {
	capabilities := s.handler.CreateServerCapabilities()
	// A schema is checked whole after each change, so nothing is gained by getting only a part.
	capabilities.TextDocumentSync.(*protocol.TextDocumentSyncOptions).Change = new(protocol.TextDocumentSyncKindFull)
	return protocol.InitializeResult{
		Capabilities: capabilities,
		ServerInfo:   &protocol.InitializeResultServerInfo{Name: "retrowire", Version: &s.Version},
	}, nil
}

func (s *Server) format(_ *glsp.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d := s.documents[pathOf(params.TextDocument.URI)]
	if d == nil || d.tooLarge() {
		return nil, nil
	}
	// Syntax errors are shown already, and an error here would interrupt each save.
	formatted, mistakes := schema.Format(d.source)
	if mistakes == nil && formatted != d.source.Text {
		whole := schema.Pos{Source: d.source, Len: len(d.source.Text)}
		return []protocol.TextEdit{{Range: newRuler().rangeOf(whole), NewText: formatted}}, nil
	}
	return nil, nil
}
