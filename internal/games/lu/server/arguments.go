package server

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

func parseInt(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, errUsage
	}
	return n, nil
}

// parseFloats takes exactly count finite numbers.
func parseFloats(text string, count int) (numbers []float32, err error) {
	for word := range strings.FieldsSeq(text) {
		n, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, errUsage
		}
		numbers = append(numbers, float32(n))
	}
	if len(numbers) != count {
		return nil, errUsage
	}
	return numbers, nil
}

// parseSource takes a source's name in any case, with or without its underscore, or
// its number.
func parseSource(text string) (lu.LootSource, error) {
	bare := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	if bare(text) == "death" {
		return lu.LootSourceDeletion, nil
	}
	var names []string
	for source := range lu.LootSourceRelocate + 1 {
		if bare(text) == bare(source.String()) || text == strconv.Itoa(int(source)) {
			return source, nil
		}
		names = append(names, source.String())
	}
	return 0, fmt.Errorf("the causes are death, %s", strings.Join(names, ", "))
}

func parseMap(text string) (uint16, error) {
	id, err := parseInt(text, 0, math.MaxUint16)
	if err == nil && zones[uint16(id)].checksum == 0 {
		err = fmt.Errorf("there is no zone %d; choose from %v", id, slices.Sorted(maps.Keys(zones)))
	}
	return uint16(id), err
}
