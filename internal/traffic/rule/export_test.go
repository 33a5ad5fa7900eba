package rule

import (
	"testing"
	"time"
)

var ParseAnswers = parseAnswers

// SetTimeouts gives hooks this long to start and to answer, until the test ends.
func SetTimeouts(t *testing.T, limit time.Duration) {
	answer, start := answerTimeout, startTimeout
	answerTimeout, startTimeout = limit, limit
	t.Cleanup(func() { answerTimeout, startTimeout = answer, start })
}
