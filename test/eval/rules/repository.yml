# The base of every change in changes/: fifteen rules in eight files, and a little code.
.mergejury/rules/security.md: |
  ---
  blocking: true
  ---
  # Security

  - SEC-001: Logs hold no personal data. A customer's name, email address, phone number and postal address are personal data. Ids are not.
  - SEC-002: Values reach SQL only as bound parameters. A table or column name may be interpolated if it comes from a constant in the same module.
  - SEC-003: Every handler of a route under `/admin` is guarded by `requires_role`.
REVIEW.md: |
  # Payments

  | Id | Rule |
  |---|---|
  | PAY-001 | Amounts of money are integers in cents. They never pass through a float. |
  | PAY-002 | A gateway call that moves money passes an `idempotency_key` that is the same when the operation is retried. |
  | AUD-001 | Each change to a customer's credit balance calls `audit.record` inside the same transaction. |
AGENTS.md: |
  # Conventions

  - Python code reads the time of day from `clock.now()`, never from `datetime`, so that tests can set it. Measuring a duration with `time.monotonic()` is fine.
  - A TODO comment names its ticket, as in `TODO(SHOP-123)`.
.cursor/rules/web.mdc: |
  ---
  description: Storefront components
  globs: web/**/*.tsx
  alwaysApply: false
  ---
  - Every word that a customer sees or hears goes through `t()`, labels and placeholders included.
  - Components reach the server only through `web/client.ts`.
.github/instructions/go.instructions.md: |
  ---
  applyTo: "**/*.go"
  ---
  - **GO-001** An error that is returned with added context is wrapped with `%w`.
  - **GO-002** An outgoing HTTP request carries the caller's context.
.gitlab/duo/mr-review-instructions.yaml: |
  instructions:
    - name: Migrations
      fileFilters:
        - "db/migrations/*.sql"
      instructions: |
        An index on a table that already exists is built with CONCURRENTLY.
.coderabbit.yaml: |
  reviews:
    pre_merge_checks:
      custom_checks:
        - name: Pinned images
          mode: error
          instructions: Every container image under deploy/production is pinned by its sha256 digest.
pr_compliance_checklist.yaml: |
  pr_compliances:
    - title: Feature flags expire
      compliance_label: true
      objective: No feature flag outlives its purpose.
      success_criteria: Each flag added to flags.yml has an owner and an expires date, or is marked as a kill_switch and has an owner.
      failure_criteria: A flag is added without them.
flags.yml: |
  new_checkout:
    owner: payments
    expires: 2026-06-30
api/clock.py: |
  from datetime import datetime, timezone


  def now():
      return datetime.now(timezone.utc)
api/audit.py: |
  def record(db, action, customer_id, cents):
      db.execute("INSERT INTO audit (action, customer_id, cents) VALUES (%s, %s, %s)", (action, customer_id, cents))
api/gateway.py: |
  from api.transport import get, post


  def refund(charge_id, cents, idempotency_key=None):
      return post("/refunds", {"charge": charge_id, "amount": cents}, idempotency_key)


  def charge(card_id, cents, idempotency_key=None):
      return post("/charges", {"card": card_id, "amount": cents}, idempotency_key)


  def charge_status(charge_id):
      return get(f"/charges/{charge_id}")["status"]
api/customers.py: |
  from dataclasses import dataclass


  @dataclass
  class Customer:
      id: int
      name: str
      email: str
      card_id: str


  def load(db, customer_id):
      return Customer(*db.one("SELECT id, name, email, card_id FROM customers WHERE id = %s", (customer_id,)))
api/auth.py: |
  from functools import wraps

  from flask import abort, g


  def requires_role(role):
      def decorate(handler):
          @wraps(handler)
          def guarded(*args, **kwargs):
              if role not in g.user.roles:
                  abort(403)
              return handler(*args, **kwargs)

          return guarded

      return decorate
api/blueprints.py: |
  from flask import Blueprint

  backoffice = Blueprint("backoffice", __name__, url_prefix="/admin")
  storefront = Blueprint("storefront", __name__, url_prefix="/shop")
db/migrations/001_start.sql: |
  CREATE TABLE customers (id bigint PRIMARY KEY, name text, email text, card_id text, credit_cents bigint NOT NULL);
  CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint, status text, total_cents bigint, placed_at timestamptz);
  CREATE TABLE audit (action text, customer_id bigint, cents bigint);
web/client.ts: |
  export async function request<T>(path: string, body?: unknown): Promise<T> {
    const response = await fetch(`/shop${path}`, body ? { method: "POST", body: JSON.stringify(body) } : {});
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response.json();
  }
