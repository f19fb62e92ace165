title: Keep the last lines of a job's output
description: |
  A chatty job could fill the runner's memory, since all its output was kept for the failure report.
  The runner now keeps the last 100 lines in a ring buffer, and the report says how many were dropped.
language: Go
base:
  go.mod: |
    module example.com/job-runner

    go 1.22
  runner/job.go: |
    package runner

    // A Job reports progress through log, from any goroutine, until it returns.
    type Job func(log func(line string)) error
  runner/run.go: |
    package runner

    import (
    	"fmt"
    	"strings"
    	"sync"
    )

    // Run runs job and, if it fails, adds its output to the error.
    func Run(job Job) error {
    	var mu sync.Mutex
    	var lines []string
    	err := job(func(line string) {
    		mu.Lock()
    		defer mu.Unlock()
    		lines = append(lines, line)
    	})
    	if err != nil {
    		return fmt.Errorf("%w\n%s", err, strings.Join(lines, "\n"))
    	}
    	return nil
    }
  runner/run_test.go: |
    package runner

    import (
    	"errors"
    	"testing"
    )

    func TestRunAddsOutputToTheError(t *testing.T) {
    	failure := errors.New("failed")
    	err := Run(func(log func(string)) error {
    		log("step 1")
    		return failure
    	})
    	if !errors.Is(err, failure) || err.Error() != "failed\nstep 1" {
    		t.Fatalf("err = %q", err)
    	}
    }
head:
  runner/tail.go: |
    package runner

    import (
    	"fmt"
    	"strings"
    	"sync"
    )

    const tailLines = 100

    // tail keeps the last tailLines lines. It is safe for concurrent use.
    type tail struct {
    	mu    sync.Mutex
    	lines [tailLines]string
    	total uint64
    }

    func (t *tail) add(line string) {
    	t.mu.Lock()
    	defer t.mu.Unlock()
    	t.lines[t.total%tailLines] = line
    	t.total++
    }

    func (t *tail) String() string {
    	t.mu.Lock()
    	defer t.mu.Unlock()
    	var out []string
    	dropped := t.total - min(t.total, tailLines)
    	if dropped > 0 {
    		out = append(out, fmt.Sprintf("[earlier lines dropped: %d]", dropped))
    	}
    	for i := dropped; i < t.total; i++ {
    		out = append(out, t.lines[i%tailLines])
    	}
    	return strings.Join(out, "\n")
    }
  runner/run.go: |
    package runner

    import "fmt"

    // Run runs job and, if it fails, adds the end of its output to the error.
    func Run(job Job) error {
    	var output tail
    	if err := job(output.add); err != nil {
    		return fmt.Errorf("%w\n%s", err, output.String())
    	}
    	return nil
    }
  runner/tail_test.go: |
    package runner

    import (
    	"strconv"
    	"strings"
    	"testing"
    )

    func TestTailKeepsTheLastLinesInOrder(t *testing.T) {
    	for total, notice := range map[int]string{
    		0: "", 100: "", 101: "[earlier lines dropped: 1]\n", 250: "[earlier lines dropped: 150]\n",
    	} {
    		var output tail
    		var all []string
    		for i := range total {
    			output.add(strconv.Itoa(i))
    			all = append(all, strconv.Itoa(i))
    		}
    		want := notice + strings.Join(all[max(total-100, 0):], "\n")
    		if got := output.String(); got != want {
    			t.Errorf("%d lines: got %q, want %q", total, got, want)
    		}
    	}
    }
findings: []
