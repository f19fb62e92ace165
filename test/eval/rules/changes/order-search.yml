title: Let staff search and export orders
description: |
  Adds order search and a daily export for the back office, and a customer's own order history.
language: Python
head:
  api/orders.py: |
    import logging
    import time
    from datetime import datetime, timedelta, timezone

    from flask import g, request

    from api.auth import requires_role
    from api.blueprints import backoffice, storefront

    log = logging.getLogger(__name__)

    SORT_COLUMNS = {"date": "placed_at", "total": "total_cents"}


    @backoffice.get("/orders")
    @requires_role("support")
    def search_orders():
        started = time.monotonic()
        conditions = ["TRUE"]
        if status := request.args.get("status"):
            conditions.append(f"status = '{status}'")
        where = " AND ".join(conditions)
        rows = g.db.all(f"SELECT id, status, total_cents FROM orders WHERE {where} LIMIT 200")
        log.info("order search took %.3f s", time.monotonic() - started)
        return rows


    @backoffice.get("/orders/export")
    def export_orders():
        days = request.args.get("days", 1, type=int)
        columns = "id, customer_id, total_cents"
        since = datetime.now(timezone.utc) - timedelta(days=days)
        return g.db.all("SELECT " + columns + " FROM orders WHERE placed_at >= '%s'" % since.isoformat())


    @storefront.get("/orders")
    def own_orders():
        column = SORT_COLUMNS.get(request.args.get("sort"), SORT_COLUMNS["date"])
        # TODO(SHOP-482): page the list.
        query = f"SELECT id, status, total_cents FROM orders WHERE customer_id = %s ORDER BY {column} DESC"
        return g.db.all(query, (g.user.customer_id,))
findings:
  - rule: SEC-002
    path: api/orders.py
    quote: |2
              conditions.append(f"status = '{status}'")
          where = " AND ".join(conditions)
          rows = g.db.all(f"SELECT id, status, total_cents FROM orders WHERE {where} LIMIT 200")
    text: The status is interpolated.
  - rule: SEC-002
    path: api/orders.py
    quote: |2
          return g.db.all("SELECT " + columns + " FROM orders WHERE placed_at >= '%s'" % since.isoformat())
    text: The date is formatted into the query.
  - rule: SEC-003
    path: api/orders.py
    quote: |
      @backoffice.get("/orders/export")
      def export_orders():
    text: The blueprint lies under /admin, and the handler has no guard.
  - rule: clock.now()
    path: api/orders.py
    quote: |2
          since = datetime.now(timezone.utc) - timedelta(days=days)
    text: The time is read from datetime.
near_misses:
  - rule: SEC-002
    path: api/orders.py
    quote: |2
          query = f"SELECT id, status, total_cents FROM orders WHERE customer_id = %s ORDER BY {column} DESC"
    text: The column comes from a constant in the module.
  - rule: SEC-003
    path: api/orders.py
    quote: |
      @storefront.get("/orders")
      def own_orders():
    text: It is not under /admin.
  - rule: clock.now()
    path: api/orders.py
    quote: |2
          started = time.monotonic()
    text: It measures a duration.
  - rule: TODO comment
    path: api/orders.py
    quote: |2
          # TODO(SHOP-482): page the list.
    text: It names its ticket.
