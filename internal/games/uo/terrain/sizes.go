package terrain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Size is that of a map whose files are not of the usual size.
type Size struct{ Map, Width, Height int }

// Sizes is the value of a flag that takes sizes such as 0=6144x4096, with commas between them.
type Sizes []Size

// mostTiles bounds a map's side. A packet for older clients has 14 bits for an item's y.
const mostTiles = 1 << 14

var sizePattern = regexp.MustCompile(`^\s*(.+?)\s*=\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*$`)

// Set adds sizes. A later one for the same map replaces the earlier.
func (s *Sizes) Set(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		size, err := parseSize(text)
		if err != nil {
			return err
		}
		*s = append(slices.DeleteFunc(*s, func(old Size) bool { return old.Map == size.Map }), size)
	}
	return nil
}

func parseSize(text string) (Size, error) {
	parts := sizePattern.FindStringSubmatch(text)
	if parts == nil {
		return Size{}, fmt.Errorf("%q is not MAP=WIDTHxHEIGHT, such as 0=6144x4096", text)
	}
	size := Size{Map: -1}
	for number, facet := range facets {
		if parts[1] == strconv.Itoa(number) || strings.EqualFold(parts[1], facet.name) {
			size.Map = number
		}
	}
	if size.Map < 0 {
		return Size{}, fmt.Errorf("there is no map %q: give a number from 0 to %d, or its name", parts[1], len(facets)-1)
	}
	size.Width, _ = strconv.Atoi(parts[2]) // The pattern admits only numbers.
	size.Height, _ = strconv.Atoi(parts[3])
	for _, side := range []int{size.Width, size.Height} {
		if side == 0 || side%blockSide != 0 || side > mostTiles {
			return Size{}, fmt.Errorf("a map's width and height are multiples of %d, up to %d", blockSide, mostTiles)
		}
	}
	return size, nil
}

// String returns the sizes as Set takes them.
func (s *Sizes) String() string {
	texts := make([]string, len(*s))
	for i, size := range *s {
		texts[i] = fmt.Sprintf("%d=%dx%d", size.Map, size.Width, size.Height)
	}
	return strings.Join(texts, ",")
}

// Type names the value in a command's help.
func (*Sizes) Type() string { return "sizes" }
