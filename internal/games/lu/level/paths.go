package level

import (
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/protocol/lu"
)

// readPaths adds the paths at the end of a .luz file, and returns what follows the last one.
func (l *loader) readPaths(name string, data []byte) (rest []byte) {
	var head filewire.PathsHeader
	rest, err := filewire.Read(data, &head)
	if err != nil {
		l.leaveOut(&l.Unread.Paths, 1, name, fmt.Errorf("the paths, whose number is not known: %w", err))
		return nil
	}
	for i := range head.Count {
		var path filewire.Path
		rest, err = filewire.Read(rest, &path)
		if path.Version > newestPath {
			err = unknownVersion(path.Version, 0, newestPath)
		}
		if err != nil { // Paths have no sizes, so the later ones cannot be found.
			err = fmt.Errorf("path %d of %d, and all after it: %w", i+1, head.Count, err)
			l.leaveOut(&l.Unread.Paths, int(min(head.Count-i, MaxObjects)), name, err)
			return nil
		}
		if err := l.addPath(&path); err != nil {
			l.leaveOut(&l.Unread.Paths, 1, name, fmt.Errorf("path %d of %d: %w", i+1, head.Count, err))
		}
	}
	return rest
}

func (l *loader) addPath(p *filewire.Path) error {
	path := Path{Name: p.Name, Kind: p.Kind, Mode: p.Mode, Points: make([]Point, len(p.Points))}
	if p.Kind == SpawnerPath {
		const canStartInactive = 9
		path.Spawner = Spawner{
			ID: lu.ObjectID(p.SpawnerID), LOT: lu.LOT(p.LOT), Respawn: time.Duration(p.Respawn) * time.Second,
			Limit: int(p.Limit), Keep: int(min(p.Keep, MaxObjects)), Active: p.Active || p.Version < canStartInactive,
		}
	}
	for i, point := range p.Points {
		place, ok := placement(point.Position, point.Rotation)
		if !ok || !finite(point.Speed, point.Wait) {
			return errNowhere
		}
		config := configOf(point.Config)
		if p.Kind == SpawnerPath && i > 0 {
			inherited := path.Points[0].Config
			if len(inherited.text) > l.budget {
				return fmt.Errorf("the config that its points inherit takes the zone past %d MiB", MaxBytes>>20)
			}
			l.budget -= len(inherited.text)
			config = config.Over(inherited)
		}
		path.Points[i] = Point{Placement: place, Speed: point.Speed, Wait: point.Wait, Config: config}
	}
	l.Paths = append(l.Paths, path)
	return nil
}

func configOf(settings []filewire.Setting) Config {
	lines := make([]string, len(settings))
	for i, s := range settings {
		lines[i] = s.Key + "=" + s.Value
	}
	return NewConfig(lines...)
}
