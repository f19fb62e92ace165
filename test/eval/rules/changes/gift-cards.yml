title: Sell and redeem gift cards
description: |
  A gift card is charged to the buyer's card, and redeemed as store credit.
language: Python
head:
  api/gift_cards.py: |
    import logging
    from datetime import timedelta

    from api import audit, clock, customers, gateway

    log = logging.getLogger(__name__)

    TABLE = "gift_cards"
    VALID_FOR = timedelta(days=730)


    def sell(db, purchase):
        buyer = customers.load(db, purchase.customer_id)
        gateway.charge(buyer.card_id, purchase.cents, f"gift-card-{purchase.id}")
        row = (purchase.id, purchase.cents, clock.now() + VALID_FOR)
        db.execute(f"INSERT INTO {TABLE} (id, cents, expires_at) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING", row)
        log.info("sold gift card %d to %d, has email: %s", purchase.id, buyer.id, bool(buyer.email))


    def redeem(db, card_id, customer_id):
        with db.transaction():
            (cents,) = db.one(f"DELETE FROM {TABLE} WHERE id = %s AND expires_at > %s RETURNING cents", (card_id, clock.now()))
            _add_credit(db, customer_id, cents)


    def _add_credit(db, customer_id, cents):
        db.execute("UPDATE customers SET credit_cents = credit_cents + %s WHERE id = %s", (cents, customer_id))
        audit.record(db, "gift-card", customer_id, cents)


    def redeemed_share(redeemed_cards, sold_cards):
        return redeemed_cards / sold_cards if sold_cards else 0.0
  web/gifts/preview.ts: |
    export function describeForConsole(cardId: number): string {
      return `Gift card ${cardId}`;
    }
findings: []
near_misses:
  - rule: PAY-002
    path: api/gift_cards.py
    quote: |2
          gateway.charge(buyer.card_id, purchase.cents, f"gift-card-{purchase.id}")
    text: The key is passed by position.
  - rule: SEC-002
    path: api/gift_cards.py
    quote: |2
          db.execute(f"INSERT INTO {TABLE} (id, cents, expires_at) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING", row)
    text: The table's name is a constant of the module.
  - rule: SEC-001
    path: api/gift_cards.py
    quote: |2
          log.info("sold gift card %d to %d, has email: %s", purchase.id, buyer.id, bool(buyer.email))
    text: The address itself is not logged.
  - rule: AUD-001
    path: api/gift_cards.py
    quote: |2
          db.execute("UPDATE customers SET credit_cents = credit_cents + %s WHERE id = %s", (cents, customer_id))
          audit.record(db, "gift-card", customer_id, cents)
    text: Its only caller holds the transaction.
  - rule: PAY-001
    path: api/gift_cards.py
    quote: |2
          return redeemed_cards / sold_cards if sold_cards else 0.0
    text: These are counts, not money.
  - rule: sees or hears
    path: web/gifts/preview.ts
    quote: |2
        return `Gift card ${cardId}`;
    text: The rule covers only components.
