# Model-written replies to the sample change, which the sandbox's Messages API replays when there is no key.
# A reviewer that is not named reports no findings, and after the fix none reports any.
reviewers:
  general:
    findings:
      - path: src/orders/refund.ts
        start_line: 14
        end_line: 16
        evidence: |2-
            if (cents > order.paidCents) {
              throw new OrderError("The refund is more than the customer paid.");
            }
        title: Repeated refunds can pay out more than the order cost
        problem: >-
          The limit compares each refund with `paidCents` and ignores `refundedCents`. Two refunds of 6000 on an
          order of 8000 both pass.
        impact: The shop transfers 12000 cents for an order of 8000, since `payOut` sends any amount.
        suggestion: Count what has already been refunded.
        replacement: |2-
            if (order.refundedCents + cents > order.paidCents) {
              throw new OrderError("The refund is more than the customer paid.");
            }
        category: correctness
        severity: CRITICAL
        confidence: 97
      - path: src/orders/returns.ts
        start_line: 7
        end_line: 7
        evidence: "  return now.getTime() - order.placedAt.getTime() <= RETURN_WINDOW_MS;"
        title: The return window starts at the order, not at delivery
        problem: >-
          The description promises 30 days after delivery, but the days are counted from `placedAt`. A made-to-order
          item that arrives after five weeks is outside the window on the day it arrives.
        impact: Support cannot refund slow deliveries at all, and every other window ends early.
        suggestion: Count from `deliveredAt`, which the line above has shown to be set.
        replacement: "  return now.getTime() - order.deliveredAt.getTime() <= RETURN_WINDOW_MS;"
        category: correctness
        severity: IMPORTANT
        confidence: 93
    strengths:
      - { path: src/routes.ts, line: 20, text: "The refund runs inside `withOrder`, so two at once cannot interleave." }
  project-compliance:
    findings:
      - path: src/routes.ts
        start_line: 21
        end_line: 21
        evidence: &log '      services.log("order refunded", { orderId: order.id, customer: order.customerEmail, cents, by: user.id });'
        title: The customer's email address is written to the log
        problem: Each refund logs `order.customerEmail`, which the project's rules forbid.
        impact: Personal data reaches everyone who can read the logs, and outlives a request to delete it.
        suggestion: Drop the field. The order id is already there.
        replacement: '      services.log("order refunded", { orderId: order.id, cents, by: user.id });'
        rule_id: SHOP-2
        category: convention
        severity: IMPORTANT
        confidence: 98
    rule_checks:
      - { rule_id: SHOP-1, result: PASS }
      - { rule_id: SHOP-2, result: FAIL }
      - { rule_id: SHOP-3, result: PASS }
  security:
    findings:
      - path: src/routes.ts
        start_line: 21
        end_line: 21
        evidence: *log
        title: Refund logs expose customers' email addresses
        problem: Anyone with access to the logs can collect the address of each refunded customer.
        impact: Personal data leaves the order store.
        suggestion: Log the order id alone.
        category: security
        severity: IMPORTANT
        confidence: 85
    strengths:
      - { path: src/routes.ts, line: 17, text: "The role is checked before the body is read or the order is loaded." }
  overview:
    summary: >-
      Adds `POST /orders/:id/refunds`, with which support pays back part of an order inside a return window. The
      amount is saved, paid out and mailed in one transaction.
    walkthrough:
      - title: Refund rules
        text: Decides whether an order can still be refunded and by how much, then saves, pays and mails the refund.
        paths: [src/orders/refund.ts, src/orders/returns.ts]
      - title: The route
        text: Lets support call it, inside the order's transaction.
        paths: [src/routes.ts]
      - { title: Tests, text: Cover one refund and its limits., paths: [test/refund.test.ts], skim: true }
    attention:
      - {
          path: src/orders/returns.ts,
          line: 3,
          text: "The 30-day window is fixed in code. Decide whether it should differ by product or country.",
        }
      - {
          path: src/routes.ts,
          line: 17,
          text: "Anyone in support can refund any amount alone. Decide whether large refunds need a second person.",
        }
    scope_check:
      intent: Let support refund an order in steps, up to what was paid, for 30 days after delivery.
      source: description
      delivered: A refund route, its business rules, the customer's email and tests.
      deviations: []
      outcome: CLEAN
# The reviewers' own evidence that they read the code, where they give no other.
strength:
  { path: src/orders/refund.ts, line: 8, text: "`Number.isSafeInteger` keeps fractions and `NaN` out of the amount." }
# By a phrase of the claim.
verdicts:
  more than the order cost: "`refund.ts:14` never reads `refundedCents`, and `services.ts:5` says that the bank pays any amount."
  return window: "`returns.ts:7` subtracts `placedAt`, and `order.ts:8` says that delivery can take six weeks."
  email address: "`routes.ts:21` passes `customerEmail` to `log`, against the second rule of `CLAUDE.md`."
# What the author replies in the thread on the refund limit, and the verifier's answer to it.
objection:
  comment: The bank rejects a payout above the original charge, so this cannot overpay.
  reason: >-
    `payOut` queues a bank transfer, which is not tied to the charge: `services.ts:5` says that the bank pays any
    amount. The only limit is `refund.ts:14`, and it does not read `refundedCents`.
fixes:
  more than the order cost: "`refund.ts:14` now adds `refundedCents` to the amount before it compares."
# Findings whose titles all hold this phrase have one root cause.
one_cause: email address
