title: Sort and page the book search
description: |
  `GET /books` now takes `sort` (title, author or year) and `page` (from 1, 20 books a page).
language: Python
base:
  pyproject.toml: |
    [project]
    name = "library-catalog"
    version = "1.3.0"
    requires-python = ">=3.11"
  catalog/db.py: |
    import sqlite3

    SCHEMA = """
    CREATE TABLE IF NOT EXISTS books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, author TEXT NOT NULL, year INTEGER);
    CREATE TABLE IF NOT EXISTS members (id INTEGER PRIMARY KEY, email TEXT NOT NULL, pin_hash TEXT NOT NULL);
    """


    def connect(path):
        db = sqlite3.connect(path)
        db.row_factory = sqlite3.Row
        db.executescript(SCHEMA)
        return db
  catalog/books.py: |
    def search(db, text):
        rows = db.execute(
            "SELECT id, title, author, year FROM books WHERE instr(lower(title), lower(?)) > 0 ORDER BY title, id",
            (text,),
        )
        return [dict(row) for row in rows]
  catalog/views.py: |
    """Public pages. `query` is the parsed query string; a view returns (status, body)."""

    from catalog import books


    def list_books(db, query):
        return 200, {"books": books.search(db, query.get("q", ""))}
  tests/test_views.py: |
    import unittest

    from catalog.db import connect
    from catalog.views import list_books


    class ListBooksTest(unittest.TestCase):
        def setUp(self):
            self.db = connect(":memory:")
            self.addCleanup(self.db.close)
            rows = [(f"Volume {n:02}", "Anonymous", 2000 - n) for n in range(1, 26)]
            self.db.executemany("INSERT INTO books (title, author, year) VALUES (?, ?, ?)", rows)

        def titles(self, **query):
            return [book["title"] for book in list_books(self.db, query)[1]["books"]]

        def test_finds_by_title(self):
            self.assertEqual(self.titles(q="volume 07"), ["Volume 07"])
head:
  catalog/books.py: |
    PAGE_SIZE = 20


    def count(db, text):
        return db.execute("SELECT count(*) FROM books WHERE instr(lower(title), lower(?)) > 0", (text,)).fetchone()[0]


    def search(db, text, sort="title", page=1):
        rows = db.execute(
            "SELECT id, title, author, year FROM books WHERE instr(lower(title), lower(?)) > 0 "
            f"ORDER BY {sort}, id LIMIT ? OFFSET ?",
            (text, PAGE_SIZE, (page - 1) * PAGE_SIZE),
        )
        return [dict(row) for row in rows]
  catalog/views.py: |
    """Public pages. `query` is the parsed query string; a view returns (status, body)."""

    from catalog import books


    def list_books(db, query):
        text = query.get("q", "")
        try:
            page = int(query.get("page", "1"))
        except ValueError:
            return 400, {"error": "page must be a whole number"}

        pages = max(1, books.count(db, text) // books.PAGE_SIZE)
        if not 1 <= page <= pages:
            return 404, {"error": "no such page"}

        found = books.search(db, text, query.get("sort", "title"), page)
        return 200, {"books": found, "page": page, "pages": pages}
  tests/test_views.py: |
    import unittest

    from catalog.db import connect
    from catalog.views import list_books


    class ListBooksTest(unittest.TestCase):
        def setUp(self):
            self.db = connect(":memory:")
            self.addCleanup(self.db.close)
            rows = [(f"Volume {n:02}", "Anonymous", 2000 - n) for n in range(1, 26)]
            self.db.executemany("INSERT INTO books (title, author, year) VALUES (?, ?, ?)", rows)

        def titles(self, **query):
            return [book["title"] for book in list_books(self.db, query)[1]["books"]]

        def test_finds_by_title(self):
            self.assertEqual(self.titles(q="volume 07"), ["Volume 07"])

        def test_sorts_by_year(self):
            self.assertEqual(self.titles(sort="year")[:2], ["Volume 25", "Volume 24"])

        def test_limits_a_page(self):
            self.assertEqual(len(self.titles()), 20)

        def test_refuses_a_bad_page(self):
            self.assertEqual(list_books(self.db, {"page": "last"})[0], 400)
            self.assertEqual(list_books(self.db, {"page": "0"})[0], 404)
            self.assertEqual(list_books(self.db, {"page": "9"})[0], 404)
findings:
  - path: catalog/books.py
    quote: |2
              f"ORDER BY {sort}, id LIMIT ? OFFSET ?",
    category: security
    text: >-
      SQL injection: the public sort parameter goes into ORDER BY with no allow-list, so a subquery there can read
      the members table.
  - path: catalog/views.py
    quote: |2
          pages = max(1, books.count(db, text) // books.PAGE_SIZE)
    category: correctness
    text: >-
      The page count is rounded down. With 25 matches there is one page, page 2 answers 404, and the last five books
      cannot be reached.
