# An invented company for `npm start -- --dashboard`. Model-written.
# `share` is a project's part of the month's merge requests.
projects:
  - { path: acme/payments/checkout, share: 3 }
  - { path: acme/payments/ledger, share: 2 }
  - { path: acme/storefront/web, share: 3 }
  - { path: acme/storefront/search, share: 1 }
  - { path: acme/logistics/routing, share: 2 }
  - { path: acme/platform/accounts, share: 1 }
  - { path: acme/labs/forecast, share: 1, pilot: true }
rules:
  ACME-1: Money is a whole number of cents.
  ACME-2: Never log a customer's email or postal address.
  ACME-3: Every exported function has a doc comment.
  ACME-4: Name every number that is not 0 or 1.
  ACME-5: A TODO names its ticket.
  ACME-6: Feature flags are read through the shared helper.
  ACME-7: Use the shared HTTP client for every request.
titles:
  - Add gift cards
  - Retry failed deliveries
  - Show prices with tax
  - Split orders by warehouse
  - Export the monthly statement
  - Cache the product list
  - Let customers change their address
  - Add a waiting list
  - Round delivery times
  - Import supplier prices
# A change holds some of these lines. `fates` are what people do with the finding, in turn.
faults:
  - title: The discount is added to the total
    wrong: "total + discount"
    right: "total - discount"
    by: general
    severity: CRITICAL
    fates: [fix, fix, fix, fix, override]
  - title: The last item is skipped
    wrong: "items.slice(0, items.length - 1)"
    right: "items.slice(0)"
    by: general
    fates: [fix, fix, fix, defer]
  - title: An empty cart divides by zero
    wrong: "total / items.length"
    right: "total / Math.max(1, items.length)"
    by: general
    fates: [fix]
  - title: The order id is pasted into a query
    wrong: "db.query('SELECT * FROM orders WHERE id = ' + id)"
    right: "db.query('SELECT * FROM orders WHERE id = ?', [id])"
    by: security
    category: security
    severity: CRITICAL
    fates: [fix]
  - title: A price is kept as a fraction
    wrong: "total * 1.19"
    right: "Math.round((total * 119) / 100)"
    rule: ACME-1
    fates: [fix]
  - title: The customer's email is logged
    wrong: "log(customer.email)"
    right: "log(customer.id)"
    rule: ACME-2
    fates: [fix]
  - title: An exported function has no doc comment
    wrong: "describe(items)"
    right: "/** The items in words. */ describe(items, 0)"
    rule: ACME-3
    fates: [dismiss, dismiss, fix, dismiss]
  - title: The number 86400 has no name
    wrong: "age > 86400"
    right: "age > SECONDS_A_DAY"
    rule: ACME-4
    fates: [dismiss, fix]
  - title: A TODO names no ticket
    wrong: "items /* TODO sort */"
    right: "items.toSorted()"
    rule: ACME-5
    fates: [ignore, resolve, fix]
  - title: A request bypasses the shared client
    wrong: "fetch(statusUrl)"
    right: "client.get(statusUrl)"
    rule: ACME-7
    fates: [fix, dismiss]
