title: Tell unknown articles from sold-out ones
description: |
  `GET /stock/{sku}` answered 404 for articles that were only sold out, and the shop hid their pages.
  `Store.Available` now keeps `ErrNotFound` for articles that are not in the catalogue and returns 0 for
  sold-out ones, and the response gains `in_stock`.
language: Go
base:
  go.mod: |
    module example.com/stockroom

    go 1.22
  stock/store.go: |
    // Package stock holds a read-only snapshot of the warehouse.
    package stock

    import "errors"

    var ErrNotFound = errors.New("not found")

    type Level struct{ OnHand, Reserved int }

    type Store map[string]Level

    // Available returns how many units can be sold, or ErrNotFound if there are none.
    func (s Store) Available(sku string) (int, error) {
    	level := s[sku]
    	if level.OnHand <= level.Reserved {
    		return 0, ErrNotFound
    	}
    	return level.OnHand - level.Reserved, nil
    }
  api/api.go: |
    package api

    import (
    	"fmt"
    	"net/http"

    	"example.com/stockroom/stock"
    )

    func Handler(store stock.Store) http.Handler {
    	mux := http.NewServeMux()
    	mux.HandleFunc("GET /stock/{sku}", func(w http.ResponseWriter, r *http.Request) {
    		units, err := store.Available(r.PathValue("sku"))
    		if err != nil {
    			http.NotFound(w, r)
    			return
    		}
    		w.Header().Set("Content-Type", "application/json")
    		fmt.Fprintf(w, `{"units":%d}`, units)
    	})
    	return mux
    }
  purchasing/nightly.go: |
    package purchasing

    import "example.com/stockroom/stock"

    type Article struct {
    	SKU     string
    	LotSize int
    }

    // Plan returns how many units of each article to order from the supplier tonight.
    func Plan(store stock.Store, articles []Article) map[string]int {
    	orders := make(map[string]int)
    	for _, article := range articles {
    		if _, err := store.Available(article.SKU); err != nil {
    			orders[article.SKU] = article.LotSize
    		}
    	}
    	return orders
    }
  api/api_test.go: |
    package api

    import (
    	"net/http/httptest"
    	"testing"

    	"example.com/stockroom/stock"
    )

    func TestStock(t *testing.T) {
    	handler := Handler(stock.Store{"mug": {OnHand: 5, Reserved: 2}})
    	for _, c := range []struct {
    		sku    string
    		status int
    		body   string
    	}{
    		{"mug", 200, `{"units":3}`},
    		{"hat", 404, "404 page not found\n"},
    	} {
    		w := httptest.NewRecorder()
    		handler.ServeHTTP(w, httptest.NewRequest("GET", "/stock/"+c.sku, nil))
    		if w.Code != c.status || w.Body.String() != c.body {
    			t.Errorf("%s: got %d %s", c.sku, w.Code, w.Body)
    		}
    	}
    }
head:
  stock/store.go: |
    // Package stock holds a read-only snapshot of the warehouse.
    package stock

    import "errors"

    var ErrNotFound = errors.New("not found")

    type Level struct{ OnHand, Reserved int }

    type Store map[string]Level

    // Available returns how many units can be sold, or ErrNotFound for an unknown article.
    func (s Store) Available(sku string) (int, error) {
    	level, known := s[sku]
    	if !known {
    		return 0, ErrNotFound
    	}
    	return max(level.OnHand-level.Reserved, 0), nil
    }
  api/api.go: |
    package api

    import (
    	"fmt"
    	"net/http"

    	"example.com/stockroom/stock"
    )

    func Handler(store stock.Store) http.Handler {
    	mux := http.NewServeMux()
    	mux.HandleFunc("GET /stock/{sku}", func(w http.ResponseWriter, r *http.Request) {
    		units, err := store.Available(r.PathValue("sku"))
    		if err != nil {
    			http.NotFound(w, r)
    			return
    		}
    		w.Header().Set("Content-Type", "application/json")
    		fmt.Fprintf(w, `{"units":%d,"in_stock":%t}`, units, units > 0)
    	})
    	return mux
    }
  api/api_test.go: |
    package api

    import (
    	"net/http/httptest"
    	"testing"

    	"example.com/stockroom/stock"
    )

    func TestStock(t *testing.T) {
    	handler := Handler(stock.Store{
    		"mug": {OnHand: 5, Reserved: 2},
    		"pen": {OnHand: 0},
    		"cap": {OnHand: 1, Reserved: 4},
    	})
    	for _, c := range []struct {
    		sku    string
    		status int
    		body   string
    	}{
    		{"mug", 200, `{"units":3,"in_stock":true}`},
    		{"pen", 200, `{"units":0,"in_stock":false}`},
    		{"cap", 200, `{"units":0,"in_stock":false}`},
    		{"hat", 404, "404 page not found\n"},
    	} {
    		w := httptest.NewRecorder()
    		handler.ServeHTTP(w, httptest.NewRequest("GET", "/stock/"+c.sku, nil))
    		if w.Code != c.status || w.Body.String() != c.body {
    			t.Errorf("%s: got %d %s", c.sku, w.Code, w.Body)
    		}
    	}
    }
findings:
  - path: stock/store.go
    quote: |
      	return max(level.OnHand-level.Reserved, 0), nil
    category: breaking-change
    text: >-
      Plan in purchasing/nightly.go takes the error from Available as its sign that an article is sold out. Sold-out
      articles now return 0 and nil, so they are never reordered.
