title: Track and cancel parcels at the carrier
description: |
  The shipping worker asks the carrier for a parcel's state, and can cancel a parcel.
language: Go
head:
  shipping/carrier.go: |
    package shipping

    import (
    	"context"
    	"encoding/json"
    	"fmt"
    	"log/slog"
    	"net/http"
    )

    type Parcel struct {
    	ID       string
    	Street   string
    	Postcode string
    	State    string
    }

    type Carrier struct {
    	URL    string
    	Client *http.Client
    }

    func (c Carrier) Track(ctx context.Context, id string) (Parcel, error) {
    	var parcel Parcel
    	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/parcels/"+id, nil)
    	if err != nil {
    		return parcel, fmt.Errorf("track %s: %w", id, err)
    	}
    	response, err := c.Client.Do(request)
    	if err != nil {
    		return parcel, fmt.Errorf("reach the carrier for %s: %w", id, err)
    	}
    	defer response.Body.Close()
    	if response.StatusCode != http.StatusOK {
    		return parcel, fmt.Errorf("track %s: status %v", id, response.StatusCode)
    	}
    	// The carrier answers with the whole parcel.
    	if err := json.NewDecoder(response.Body).Decode(&parcel); err != nil {
    		return parcel, fmt.Errorf("decode %s: %s", id, err.Error())
    	}
    	if parcel.State == "undeliverable" {
    		slog.WarnContext(ctx, "undeliverable", "parcel", parcel.ID, "to", parcel.Street+", "+parcel.Postcode)
    	}
    	return parcel, nil
    }

    func (c Carrier) Cancel(ctx context.Context, id string) error {
    	request, err := http.NewRequestWithContext(context.Background(), http.MethodDelete, c.URL+"/parcels/"+id, nil)
    	if err != nil {
    		return err
    	}
    	slog.InfoContext(ctx, "cancelling", "parcel", id)
    	response, err := c.Client.Do(request)
    	if err != nil {
    		return fmt.Errorf("cancel %s: %v", id, err)
    	}
    	defer response.Body.Close()
    	// TODO(shipping): retry on 429.
    	if response.StatusCode != http.StatusNoContent {
    		return fmt.Errorf("cancel %s: status %d", id, response.StatusCode)
    	}
    	return nil
    }
findings:
  - rule: GO-001
    path: shipping/carrier.go
    quote: "\t\treturn parcel, fmt.Errorf(\"decode %s: %s\", id, err.Error())\n"
    text: The error is turned into text.
  - rule: GO-001
    path: shipping/carrier.go
    quote: "\t\treturn fmt.Errorf(\"cancel %s: %v\", id, err)\n"
    text: The error is not wrapped.
  - rule: GO-002
    path: shipping/carrier.go
    quote: "\trequest, err := http.NewRequestWithContext(context.Background(), http.MethodDelete, c.URL+\"/parcels/\"+id, nil)\n"
    text: The caller's context is dropped.
  - rule: SEC-001
    path: shipping/carrier.go
    quote: "\t\tslog.WarnContext(ctx, \"undeliverable\", \"parcel\", parcel.ID, \"to\", parcel.Street+\", \"+parcel.Postcode)\n"
    text: The postal address is logged.
  - rule: TODO comment
    path: shipping/carrier.go
    quote: "\t// TODO(shipping): retry on 429.\n"
    text: It names a team, not a ticket.
near_misses:
  - rule: GO-001
    path: shipping/carrier.go
    quote: "\t\treturn parcel, fmt.Errorf(\"track %s: status %v\", id, response.StatusCode)\n"
    text: There is no error to wrap.
  - rule: GO-001
    path: shipping/carrier.go
    quote: "\t\treturn err\n"
    text: No context is added.
