title: Stream subscribers in batches
description: |
  The largest list no longer fits comfortably in memory. `active_subscribers` now reads 500 rows at a time,
  by id, and `send_issue` counts as it goes.
language: Python
base:
  pyproject.toml: |
    [project]
    name = "newsletter"
    version = "1.3.0"
    requires-python = ">=3.11"
  newsletter/subscribers.py: |
    def active_subscribers(db, list_id):
        rows = db.execute("SELECT email FROM subscribers WHERE list_id = ? AND active ORDER BY id", (list_id,))
        return [email for (email,) in rows]
  newsletter/sending.py: |
    from newsletter.subscribers import active_subscribers


    def send_issue(db, mailer, list_id, issue):
        emails = active_subscribers(db, list_id)
        for email in emails:
            mailer.send(email, issue)
        return len(emails)
  newsletter/jobs/closing.py: |
    from newsletter import subscribers


    def close_list(db, mailer, crm, list_id, farewell):
        """Says goodbye, withdraws each reader's marketing consent in the CRM, and deletes the list."""
        readers = subscribers.active_subscribers(db, list_id)
        for email in readers:
            mailer.send(email, farewell)
        for email in readers:
            crm.withdraw_consent(email, list_id)
        with db:
            db.execute("DELETE FROM subscribers WHERE list_id = ?", (list_id,))
  newsletter/db.py: |
    import sqlite3


    def connect(path):
        db = sqlite3.connect(path)
        db.executescript(
            """
            CREATE TABLE IF NOT EXISTS subscribers (id INTEGER PRIMARY KEY AUTOINCREMENT, list_id, email, active);
            CREATE INDEX IF NOT EXISTS by_list ON subscribers (list_id, id);
            """
        )
        return db
  tests/test_sending.py: |
    import unittest
    from unittest.mock import Mock

    from newsletter.db import connect
    from newsletter.sending import send_issue


    class SendIssueTest(unittest.TestCase):
        def send(self, rows):
            db, mailer = connect(":memory:"), Mock()
            self.addCleanup(db.close)
            db.executemany("INSERT INTO subscribers (list_id, email, active) VALUES (?, ?, ?)", rows)
            return send_issue(db, mailer, 1, "Issue 1"), [call.args[0] for call in mailer.send.call_args_list]

        def test_sends_to_active_readers_of_the_list(self):
            rows = [(1, "a@example.com", True), (1, "b@example.com", False), (2, "c@example.com", True)]
            self.assertEqual(self.send(rows), (1, ["a@example.com"]))
head:
  newsletter/subscribers.py: |
    BATCH_SIZE = 500


    def active_subscribers(db, list_id):
        last_id = 0
        while rows := db.execute(
            "SELECT id, email FROM subscribers WHERE list_id = ? AND active AND id > ? ORDER BY id LIMIT ?",
            (list_id, last_id, BATCH_SIZE),
        ).fetchall():
            yield from (email for _, email in rows)
            last_id = rows[-1][0]
  newsletter/sending.py: |
    from newsletter.subscribers import active_subscribers


    def send_issue(db, mailer, list_id, issue):
        sent = 0
        for email in active_subscribers(db, list_id):
            mailer.send(email, issue)
            sent += 1
        return sent
  tests/test_sending.py: |
    import unittest
    from unittest.mock import Mock

    from newsletter.db import connect
    from newsletter.sending import send_issue


    class SendIssueTest(unittest.TestCase):
        def send(self, rows):
            db, mailer = connect(":memory:"), Mock()
            self.addCleanup(db.close)
            db.executemany("INSERT INTO subscribers (list_id, email, active) VALUES (?, ?, ?)", rows)
            return send_issue(db, mailer, 1, "Issue 1"), [call.args[0] for call in mailer.send.call_args_list]

        def test_sends_to_active_readers_of_the_list(self):
            rows = [(1, "a@example.com", True), (1, "b@example.com", False), (2, "c@example.com", True)]
            self.assertEqual(self.send(rows), (1, ["a@example.com"]))

        def test_sends_once_to_everyone_across_batches(self):
            emails = [f"reader{n}@example.com" for n in range(1001)]
            self.assertEqual(self.send([(1, email, True) for email in emails]), (1001, emails))
findings:
  - path: newsletter/subscribers.py
    quote: |2
              yield from (email for _, email in rows)
    category: breaking-change
    text: >-
      active_subscribers is now a generator, but close_list in newsletter/jobs/closing.py loops over its result
      twice. The second loop is empty, so no consent is withdrawn before the subscribers are deleted.
