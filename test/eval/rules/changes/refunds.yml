title: Refund part of an order
description: |
  Support can refund a share of an order, to the card or as store credit. A failed job is retried by the queue.
language: Python
head:
  api/refunds.py: |
    import logging
    import uuid

    from api import audit, customers, gateway

    log = logging.getLogger(__name__)

    RESTOCKING_PERCENT = 5


    def share_of(order, percent):
        return round(order.total_cents * (percent / 100))


    def restocking_fee(cents):
        return cents * RESTOCKING_PERCENT // 100


    def refund_to_card(db, order, request):
        if gateway.charge_status(order.charge_id) != "settled":
            raise ValueError("The charge has not settled yet")
        cents = share_of(order, request.percent)
        cents -= restocking_fee(cents)
        key = f"refund-{order.id}-{uuid.uuid4()}"
        gateway.refund(order.charge_id, cents, idempotency_key=key)
        customer = customers.load(db, order.customer_id)
        log.info("refunded %d cents to %s", cents, customer)


    def refund_as_credit(db, order, request):
        cents = share_of(order, request.percent)
        with db.transaction():
            db.execute("UPDATE customers SET credit_cents = credit_cents + %s WHERE id = %s", (cents, order.customer_id))
        audit.record(db, "refund", order.customer_id, cents)

        log.info("credited %d cents to customer %d", cents, order.customer_id)


    def charge_return_postage(db, order, request):
        customer = customers.load(db, order.customer_id)
        gateway.charge(customer.card_id, request.postage_cents, idempotency_key=f"postage-{request.id}")
findings:
  - rule: PAY-001
    path: api/refunds.py
    quote: |2
          return round(order.total_cents * (percent / 100))
    text: The amount is multiplied by a float.
  - rule: PAY-002
    path: api/refunds.py
    quote: |2
          key = f"refund-{order.id}-{uuid.uuid4()}"
          gateway.refund(order.charge_id, cents, idempotency_key=key)
    text: The key is new on each retry.
  - rule: SEC-001
    path: api/refunds.py
    quote: |2
          log.info("refunded %d cents to %s", cents, customer)
    text: The dataclass prints the name and the email address.
  - rule: AUD-001
    path: api/refunds.py
    quote: |2
              db.execute("UPDATE customers SET credit_cents = credit_cents + %s WHERE id = %s", (cents, order.customer_id))
          audit.record(db, "refund", order.customer_id, cents)
    text: The audit record is written after the transaction.
near_misses:
  - rule: PAY-001
    path: api/refunds.py
    quote: |2
          return cents * RESTOCKING_PERCENT // 100
    text: Integer division.
  - rule: PAY-002
    path: api/refunds.py
    quote: |2
          if gateway.charge_status(order.charge_id) != "settled":
    text: It moves no money.
  - rule: SEC-001
    path: api/refunds.py
    quote: |2
          log.info("credited %d cents to customer %d", cents, order.customer_id)
    text: Only an id is logged.
