package worlds

import "slices"

// Lookup returns the first value under id, and whether there is one.
func (m *SessInit) Lookup(id SessionID) (value string, ok bool) {
	i := slices.IndexFunc(m.Properties, func(p SessionProperty) bool { return p.ID == id })
	if i < 0 {
		return "", false
	}
	return m.Properties[i].Value, true
}

// Add appends a property.
func (m *SessInit) Add(id SessionID, value string) {
	m.Properties = append(m.Properties, SessionProperty{ID: id, Value: value})
}
