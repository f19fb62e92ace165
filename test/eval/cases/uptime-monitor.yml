title: Probe targets concurrently
description: |
  With 200 targets a round took minutes. `CheckAll` now probes up to eight at a time, and a probe retries
  a 5xx answer twice before it reports the target as down.
language: Go
base:
  go.mod: |
    module example.com/uptime-monitor

    go 1.22
  probe/probe.go: |
    // Package probe checks whether the targets in the operator's configuration answer.
    package probe

    import (
    	"context"
    	"fmt"
    	"net/http"
    )

    // Check returns nil if url answers with a status below 400.
    func Check(ctx context.Context, client *http.Client, url string) error {
    	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
    	if err != nil {
    		return err
    	}
    	resp, err := client.Do(req)
    	if err != nil {
    		return err
    	}
    	defer resp.Body.Close()
    	if resp.StatusCode >= 400 {
    		return fmt.Errorf("status %d", resp.StatusCode)
    	}
    	return nil
    }
  probe/round.go: |
    package probe

    import (
    	"context"
    	"net/http"
    )

    // CheckAll returns the error of each target that is down.
    func CheckAll(ctx context.Context, client *http.Client, urls []string) map[string]error {
    	down := make(map[string]error)
    	for _, url := range urls {
    		if err := Check(ctx, client, url); err != nil {
    			down[url] = err
    		}
    	}
    	return down
    }
  main.go: |
    package main

    import (
    	"context"
    	"log"
    	"net/http"
    	"os"
    	"time"

    	"example.com/uptime-monitor/probe"
    )

    func main() {
    	client := &http.Client{Timeout: 10 * time.Second}
    	for range time.Tick(time.Minute) {
    		for url, err := range probe.CheckAll(context.Background(), client, os.Args[1:]) {
    			log.Printf("%s is down: %v", url, err)
    		}
    	}
    }
  probe/probe_test.go: |
    package probe

    import (
    	"context"
    	"net/http"
    	"net/http/httptest"
    	"testing"
    )

    func TestCheckAllReportsTargetsThatAreDown(t *testing.T) {
    	mux := http.NewServeMux()
    	mux.HandleFunc("/up", func(http.ResponseWriter, *http.Request) {})
    	server := httptest.NewServer(mux)
    	defer server.Close()

    	down := CheckAll(context.Background(), server.Client(), []string{server.URL + "/up", server.URL + "/gone"})
    	if len(down) != 1 || down[server.URL+"/gone"] == nil {
    		t.Fatalf("down = %v", down)
    	}
    }
head:
  probe/probe.go: |
    // Package probe checks whether the targets in the operator's configuration answer.
    package probe

    import (
    	"context"
    	"fmt"
    	"net/http"
    	"time"
    )

    const (
    	attempts   = 3
    	retryDelay = 200 * time.Millisecond
    )

    // Check returns nil if url answers with a status below 400.
    func Check(ctx context.Context, client *http.Client, url string) error {
    	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
    	if err != nil {
    		return err
    	}
    	for attempt := 1; ; attempt++ {
    		resp, err := client.Do(req)
    		if err != nil {
    			return err
    		}
    		if resp.StatusCode >= 500 && attempt < attempts {
    			select {
    			case <-time.After(retryDelay):
    				continue
    			case <-ctx.Done():
    				return ctx.Err()
    			}
    		}
    		resp.Body.Close()
    		if resp.StatusCode >= 400 {
    			return fmt.Errorf("status %d", resp.StatusCode)
    		}
    		return nil
    	}
    }
  probe/round.go: |
    package probe

    import (
    	"context"
    	"net/http"
    	"sync"
    )

    const parallelism = 8

    // CheckAll returns the error of each target that is down.
    func CheckAll(ctx context.Context, client *http.Client, urls []string) map[string]error {
    	down := make(map[string]error)
    	slots := make(chan struct{}, parallelism)
    	var wg sync.WaitGroup
    	for _, url := range urls {
    		slots <- struct{}{}
    		wg.Add(1)
    		go func() {
    			defer wg.Done()
    			defer func() { <-slots }()
    			if err := Check(ctx, client, url); err != nil {
    				down[url] = err
    			}
    		}()
    	}
    	wg.Wait()
    	return down
    }
  probe/probe_test.go: |
    package probe

    import (
    	"context"
    	"net/http"
    	"net/http/httptest"
    	"sync/atomic"
    	"testing"
    )

    func TestCheckAllReportsTargetsThatAreDown(t *testing.T) {
    	mux := http.NewServeMux()
    	mux.HandleFunc("/up", func(http.ResponseWriter, *http.Request) {})
    	server := httptest.NewServer(mux)
    	defer server.Close()

    	down := CheckAll(context.Background(), server.Client(), []string{server.URL + "/up", server.URL + "/gone"})
    	if len(down) != 1 || down[server.URL+"/gone"] == nil {
    		t.Fatalf("down = %v", down)
    	}
    }

    func TestCheckRetriesServerErrors(t *testing.T) {
    	for failures, wantUp := range map[int32]bool{2: true, 3: false} {
    		var calls atomic.Int32
    		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
    			if calls.Add(1) <= failures {
    				w.WriteHeader(http.StatusBadGateway)
    			}
    		}))
    		err := Check(context.Background(), server.Client(), server.URL)
    		server.Close()
    		if (err == nil) != wantUp || calls.Load() != 3 {
    			t.Errorf("%d failures: err = %v after %d calls", failures, err, calls.Load())
    		}
    	}
    }
findings:
  - path: probe/round.go
    quote: |
      				down[url] = err
    category: correctness
    text: >-
      Several goroutines write to the down map with no lock. When two targets fail together this is a data race, and
      the runtime can end the process with "concurrent map writes".
  - path: probe/probe.go
    quote: |
      		if resp.StatusCode >= 500 && attempt < attempts {
      			select {
      			case <-time.After(retryDelay):
      				continue
    category: correctness
    text: >-
      The retry branch continues or returns without closing resp.Body, so each retried 5xx answer leaks its
      connection instead of releasing it.
