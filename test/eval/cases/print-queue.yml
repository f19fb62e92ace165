title: Accept page ranges in print jobs
description: |
  `parse_pages` now takes ranges as well as single pages: `1-3,7`, and `5-` for page 5 to the end.
  As before, each page prints once, in ascending order.
language: Rust
base:
  Cargo.toml: |
    [package]
    name = "print-queue"
    version = "0.4.0"
    edition = "2021"
    publish = false
  src/lib.rs: |
    mod job;
    mod pages;

    pub use job::Job;
    pub use pages::{parse_pages, InvalidPages};
  src/job.rs: |
    use crate::{parse_pages, InvalidPages};

    pub struct Job {
        pub pages: Vec<u16>,
        pub duplex: bool,
    }

    impl Job {
        pub fn new(selection: &str, page_count: u16, duplex: bool) -> Result<Self, InvalidPages> {
            Ok(Self { pages: parse_pages(selection, page_count)?, duplex })
        }

        pub fn sheets(&self) -> usize {
            self.pages.len().div_ceil(if self.duplex { 2 } else { 1 })
        }
    }
  src/pages.rs: |
    /// Holds the part of the selection that could not be used.
    #[derive(Debug, PartialEq)]
    pub struct InvalidPages(pub String);

    /// Parses a selection such as `1,4` into distinct, ascending page numbers.
    pub fn parse_pages(selection: &str, page_count: u16) -> Result<Vec<u16>, InvalidPages> {
        let mut pages = Vec::new();
        for part in selection.split(',').map(str::trim) {
            pages.push(page(part, page_count).ok_or_else(|| InvalidPages(part.to_owned()))?);
        }
        pages.sort_unstable();
        pages.dedup();
        Ok(pages)
    }

    fn page(text: &str, page_count: u16) -> Option<u16> {
        text.trim().parse().ok().filter(|number| (1..=page_count).contains(number))
    }
  tests/pages.rs: |
    use print_queue::{parse_pages, InvalidPages};

    #[test]
    fn single_pages() {
        assert_eq!(parse_pages("4, 1,4", 5), Ok(vec![1, 4]));
        assert_eq!(parse_pages("1,6", 5), Err(InvalidPages("6".into())));
    }
head:
  src/pages.rs: |
    /// Holds the part of the selection that could not be used.
    #[derive(Debug, PartialEq)]
    pub struct InvalidPages(pub String);

    /// Parses a selection such as `1-3,7,9-` into distinct, ascending page numbers.
    pub fn parse_pages(selection: &str, page_count: u16) -> Result<Vec<u16>, InvalidPages> {
        let mut ranges = Vec::new();
        for part in selection.split(',').map(str::trim) {
            ranges.push(range(part, page_count).ok_or_else(|| InvalidPages(part.to_owned()))?);
        }
        ranges.sort_unstable();

        // Skipping what is already covered keeps many overlapping ranges cheap.
        let mut pages = Vec::new();
        for (first, last) in ranges {
            let covered = pages.last().copied().unwrap_or(0);
            if last > covered {
                pages.extend(first.max(covered + 1)..=last);
            }
        }
        Ok(pages)
    }

    /// The first and last page, both included.
    fn range(text: &str, page_count: u16) -> Option<(u16, u16)> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let first = page(first, page_count)?;
        let last = if last.is_empty() { page_count } else { page(last, page_count)? };
        (first <= last).then_some((first, last))
    }

    fn page(text: &str, page_count: u16) -> Option<u16> {
        text.trim().parse().ok().filter(|number| (1..=page_count).contains(number))
    }
  tests/pages.rs: |
    use print_queue::{parse_pages, InvalidPages};

    #[test]
    fn single_pages() {
        assert_eq!(parse_pages("4, 1,4", 5), Ok(vec![1, 4]));
        assert_eq!(parse_pages("1,6", 5), Err(InvalidPages("6".into())));
    }

    #[test]
    fn closed_and_open_ranges() {
        assert_eq!(parse_pages("7, 1 - 3", 9), Ok(vec![1, 2, 3, 7]));
        assert_eq!(parse_pages("8-", 9), Ok(vec![8, 9]));
    }

    #[test]
    fn overlapping_ranges_print_once() {
        assert_eq!(parse_pages("3-5,1-4,2-3", 9), Ok(vec![1, 2, 3, 4, 5]));
        assert_eq!(parse_pages("65534-,65535", u16::MAX), Ok(vec![65534, 65535]));
    }

    #[test]
    fn bad_ranges() {
        for part in ["", "-", "-3", "0-2", "3-1", "1-10", "10-", "1-2-3"] {
            assert_eq!(parse_pages(part, 9), Err(InvalidPages(part.into())));
        }
    }
findings: []
