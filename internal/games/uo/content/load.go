package content

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/retrowire/retrowire/internal/files"
)

//go:embed tables/*.toml
var embedded embed.FS

// Default returns the content of the embedded tables alone.
var Default = sync.OnceValue(func() *Content {
	c, err := Load("")
	if err != nil {
		panic(err) // Only a change to the embedded tables can cause this, and a test loads them.
	}
	return c
})

// Load returns the embedded tables with what a folder adds to them: each *.toml
// file in it, in the order of their names, and a copy of ModernUO's data. If dir
// is "", there is no folder. The error names the file and line of each mistake.
func Load(dir string) (*Content, error) {
	l := newLoader()
	l.readTables(l.parseEmbedded())
	if dir != "" {
		if err := l.readFolder(dir); err != nil {
			return nil, err
		}
	}
	return l.finish()
}

// A loader builds a [Content].
type loader struct {
	*Content
	mistakes mistakes
	shops    map[string]*Shop
	sections []section
	checks   []func()
}

// A section is one of the tables at the top of a file, such as [items].
type section struct {
	name string
	// declare makes the row of a name, unless it exists.
	declare func(name string)
	read    func(r row, name string)
}

// newSection describes a table whose rows are kept by name, and in a list in the order in which they first came.
func newSection[T any](name string, list *[]*T, byName map[string]*T, create func(name string) *T, read func(row, *T)) section {
	return section{
		name: name,
		declare: func(name string) {
			if byName[fold(name)] == nil {
				byName[fold(name)] = create(name)
				*list = append(*list, byName[fold(name)])
			}
		},
		read: func(r row, name string) { read(r, byName[fold(name)]) },
	}
}

// plainSection is [newSection] for rows that no other row names, and that do not know their own names.
func plainSection[T any](name string, list *[]*T, read func(row, *T)) section {
	return newSection(name, list, make(map[string]*T), func(string) *T { return new(T) }, read)
}

func newLoader() *loader {
	c := &Content{items: make(map[string]*Item), creatures: make(map[string]*Creature)}
	l := &loader{Content: c, shops: make(map[string]*Shop)}
	l.sections = []section{
		newSection("items", &c.Items, c.items, func(name string) *Item { return &Item{Name: name} }, l.readItem),
		newSection("creatures", &c.Creatures, c.creatures,
			func(name string) *Creature { return &Creature{Name: name} }, l.readCreature),
		newSection("shops", new([]*Shop), l.shops, func(name string) *Shop { return &Shop{Name: name} }, l.readShop),
		newSection("cities", &c.Cities, map[string]*City{}, func(name string) *City { return &City{Name: name} }, readCity),
		newSection("gates", &c.Gates, map[string]*Gate{}, func(name string) *Gate { return &Gate{Name: name} }, readGate),
		newSection("regions", &c.Regions, map[string]*Region{},
			func(name string) *Region { return &Region{Name: name} }, readRegion),
		plainSection("gear", &c.gear, l.readGear),
		plainSection("teleporters", &c.Teleporters, readTeleporter),
		plainSection("decorations", &c.Decorations, readDecoration),
		plainSection("spawners", &c.spawners, l.readSpawner),
		plainSection("townsfolk", &c.townsfolk, l.readResident),
		plainSection("wilds", &c.wilds, l.readWildBand),
	}
	return l
}

func (l *loader) parseEmbedded() (tops []row) {
	paths, _ := fs.Glob(embedded, "tables/*.toml") // The pattern is valid.
	for _, path := range paths {
		text, _ := embedded.ReadFile(path) // It has just been listed.
		if top, ok := parseTables(path, text, &l.mistakes); ok {
			tops = append(tops, top)
		}
	}
	return tops
}

func (l *loader) readFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("cannot read the folder %s: %w", dir, files.Cause(err))
	}
	var tops []row
	for _, entry := range entries {
		if !hasExtension(entry.Name(), ".toml") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		l.files = append(l.files, path)
		text, ok := l.mistakes.readText(path)
		if !ok {
			continue
		}
		if top, ok := parseTables(path, text, &l.mistakes); ok {
			tops = append(tops, top)
		}
	}
	if len(l.mistakes) > 0 {
		return errors.Join(l.mistakes...) // Rows of the other files may name those that could not be read.
	}
	l.readTables(tops)

	if data, ok := findModernUO(dir); ok {
		l.importModernUO(data)
	} else if l.files == nil {
		return fmt.Errorf("%s holds neither *.toml tables nor a copy of ModernUO's Distribution/Data", dir)
	}
	return nil
}

// hasExtension passes over hidden files, such as those that macOS and editors put beside others.
func hasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension) && !strings.HasPrefix(name, ".")
}

// kindName is what an admin can type as one word.
var kindName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,59}$`)

// readTables declares all the files' rows before it reads any, so that a row can name one that comes later.
func (l *loader) readTables(tops []row) {
	var reads []func()
	for _, s := range l.sections {
		for _, top := range tops {
			table, _ := top.table(s.name)
			for _, name := range table.keys() {
				r, ok := table.table(name)
				if !ok {
					continue
				}
				if s.name == "items" || s.name == "creatures" {
					r.require(kindName.MatchString(name), "a name is a letter and then up to 59 letters, digits and underscores")
					l.checkLast(func() {
						r.require(l.Item(name) == nil || l.Creature(name) == nil, "an item and a creature share this name")
					})
				}
				s.declare(name)
				reads = append(reads, func() {
					s.read(r, name)
					r.finish()
				})
			}
		}
	}
	for _, top := range tops {
		top.finish()
	}
	for _, read := range reads {
		read()
	}
}

// checkLast puts off a check of other rows until the last file has had its say on them.
func (l *loader) checkLast(check func()) { l.checks = append(l.checks, check) }

func (l *loader) finish() (*Content, error) {
	for _, check := range l.checks {
		check()
	}
	if len(l.mistakes) > 0 {
		return nil, errors.Join(l.mistakes...)
	}
	if l.imported == nil || l.imported.regions == 0 {
		l.guardCitiesAndGates()
	}
	return l.Content, nil
}
