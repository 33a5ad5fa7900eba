package lsp

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
)

// A document is a file that the editor has open. Its text counts, and not what is saved.
type document struct {
	uri    string
	source *schema.Source
	draft  *schema.Draft // shared by the documents of one protocol
}

func (d *document) tooLarge() bool { return len(d.source.Text) > schema.MaxSourceSize }

func (s *Server) didOpen(call *glsp.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.setText(params.TextDocument.URI, params.TextDocument.Text)
	return s.checkAll(call)
}

func (s *Server) didChange(call *glsp.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		whole, ok := change.(protocol.TextDocumentContentChangeEventWhole)
		if !ok {
			return errors.New("the editor sent a part of a text, and the server has asked for all of it")
		}
		s.setText(params.TextDocument.URI, whole.Text)
	}
	return s.checkAll(call)
}

// didSave checks again, since a new file joins the others of its protocol once it is in their folder.
func (s *Server) didSave(call *glsp.Context, _ *protocol.DidSaveTextDocumentParams) error {
	return s.checkAll(call)
}

func (s *Server) didClose(call *glsp.Context, params *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, pathOf(params.TextDocument.URI))
	return s.checkAll(call)
}

func (s *Server) setText(uri, text string) {
	path := pathOf(uri)
	s.documents[path] = &document{uri: uri, source: schema.NewSource(path, text), draft: new(schema.Draft)}
}

func (s *Server) read(path string) (*schema.Source, error) {
	if d := s.documents[path]; d != nil && !d.tooLarge() {
		return d.source, nil
	}
	return schema.ReadSource(path)
}

// checkAll checks the protocol of each open document once, and publishes the mistakes of all their files.
func (s *Server) checkAll(call *glsp.Context) error {
	found, ruler := map[string][]protocol.Diagnostic{}, newRuler()
	drafts := map[*schema.Source]*schema.Draft{}
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		d := s.documents[path]
		if drafts[d.source] == nil {
			draft := s.check(d)
			for _, source := range draft.Sources {
				drafts[source], found[s.uriOf(source)] = draft, nil
			}
			mistakes, _ := errors.AsType[schema.Diagnostics](draft.Err)
			for _, m := range mistakes {
				uri := s.uriOf(m.Pos.Source)
				found[uri] = append(found[uri], protocol.Diagnostic{
					Range: ruler.rangeOf(m.Pos), Message: m.Message + "; " + m.Advice,
					Severity: new(protocol.DiagnosticSeverityError), Source: new("retrowire"),
				})
			}
		}
		d.draft = drafts[d.source]
	}
	s.publish(call, found)
	return nil
}

func (s *Server) check(d *document) *schema.Draft {
	if d.tooLarge() {
		return &schema.Draft{Sources: []*schema.Source{d.source}, Err: schema.Diagnostics{{
			Pos: schema.Pos{Source: d.source},
			Message: fmt.Sprintf("the file is larger than %d bytes, the limit for one schema file",
				schema.MaxSourceSize),
			Advice: "split it",
		}}}
	}
	draft := schema.LoadDraft(d.source, s.read)
	if draft.Err == nil {
		draft.Err = s.Check(draft.Protocol)
	}
	return draft
}

// publish tells of every file that is open or has mistakes, and clears those that had some before.
func (s *Server) publish(call *glsp.Context, found map[string][]protocol.Diagnostic) {
	due := map[string]bool{}
	maps.Copy(due, s.published)
	for _, d := range s.documents {
		due[d.uri] = true
	}
	s.published = map[string]bool{}
	for uri, mistakes := range found {
		if len(mistakes) > 0 {
			due[uri], s.published[uri] = true, true
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(due)) {
		call.Notify(protocol.ServerTextDocumentPublishDiagnostics, protocol.PublishDiagnosticsParams{
			URI: uri, Diagnostics: append([]protocol.Diagnostic{}, found[uri]...), // The list must not be null.
		})
	}
}
