title: Bound the tile cache by size
description: |
  The cache grew without limit. It now takes a budget in bytes and evicts the least recently used tiles to
  stay within it. A tile larger than the whole budget is not cached.
language: Rust
base:
  Cargo.toml: |
    [package]
    name = "tile-cache"
    version = "0.4.0"
    edition = "2021"
    publish = false
  src/lib.rs: |
    mod cache;
    mod server;

    pub use cache::{Cache, TileId};
    pub use server::TileServer;
  src/cache.rs: |
    use std::collections::HashMap;

    /// Zoom, column and row.
    pub type TileId = (u8, u32, u32);

    #[derive(Default)]
    pub struct Cache {
        tiles: HashMap<TileId, Vec<u8>>,
    }

    impl Cache {
        pub fn get(&mut self, id: TileId) -> Option<&[u8]> {
            self.tiles.get(&id).map(Vec::as_slice)
        }

        pub fn insert(&mut self, id: TileId, tile: Vec<u8>) {
            self.tiles.insert(id, tile);
        }
    }
  src/server.rs: |
    use crate::{Cache, TileId};

    pub struct TileServer<R> {
        pub cache: Cache,
        pub render: R,
    }

    impl<R: Fn(TileId) -> Vec<u8>> TileServer<R> {
        pub fn tile(&mut self, id: TileId) -> Vec<u8> {
            match self.cache.get(id) {
                Some(tile) => tile.to_vec(),
                None => self.redraw(id),
            }
        }

        /// Also called for each affected tile when the map is edited.
        pub fn redraw(&mut self, id: TileId) -> Vec<u8> {
            let tile = (self.render)(id);
            self.cache.insert(id, tile.clone());
            tile
        }
    }
  tests/cache.rs: |
    use tile_cache::Cache;

    #[test]
    fn returns_what_was_inserted() {
        let mut cache = Cache::default();
        cache.insert((1, 0, 0), vec![7]);
        assert_eq!(cache.get((1, 0, 0)), Some(&[7][..]));
    }
head:
  src/cache.rs: |
    use std::collections::{BTreeMap, HashMap};

    /// Zoom, column and row.
    pub type TileId = (u8, u32, u32);

    pub struct Cache {
        tiles: HashMap<TileId, (u64, Vec<u8>)>,
        by_use: BTreeMap<u64, TileId>,
        tick: u64,
        bytes: usize,
        budget: usize,
    }

    impl Default for Cache {
        fn default() -> Self {
            Self::with_budget(256 * 1024 * 1024)
        }
    }

    impl Cache {
        pub fn with_budget(budget: usize) -> Self {
            Self { tiles: HashMap::new(), by_use: BTreeMap::new(), tick: 0, bytes: 0, budget }
        }

        pub fn get(&mut self, id: TileId) -> Option<&[u8]> {
            let (used, tile) = self.tiles.get_mut(&id)?;
            self.by_use.remove(used);
            self.tick += 1;
            *used = self.tick;
            self.by_use.insert(self.tick, id);
            Some(tile)
        }

        pub fn insert(&mut self, id: TileId, tile: Vec<u8>) {
            if let Some((used, _)) = self.tiles.remove(&id) {
                self.by_use.remove(&used);
            }
            if tile.len() > self.budget {
                return;
            }
            self.tick += 1;
            self.bytes += tile.len();
            self.by_use.insert(self.tick, id);
            self.tiles.insert(id, (self.tick, tile));
            while self.bytes > self.budget {
                let Some((_, oldest)) = self.by_use.pop_first() else { break };
                if let Some((_, evicted)) = self.tiles.remove(&oldest) {
                    self.bytes -= evicted.len();
                }
            }
        }
    }
  tests/cache.rs: |
    use tile_cache::Cache;

    #[test]
    fn returns_what_was_inserted() {
        let mut cache = Cache::default();
        cache.insert((1, 0, 0), vec![7]);
        assert_eq!(cache.get((1, 0, 0)), Some(&[7][..]));
    }

    #[test]
    fn evicts_the_least_recently_used() {
        let mut cache = Cache::with_budget(8);
        cache.insert((1, 0, 0), vec![0; 4]);
        cache.insert((1, 0, 1), vec![0; 4]);
        cache.get((1, 0, 0));
        cache.insert((1, 1, 1), vec![0; 4]);
        assert!(cache.get((1, 0, 0)).is_some());
        assert!(cache.get((1, 0, 1)).is_none());
    }

    #[test]
    fn skips_a_tile_over_the_budget() {
        let mut cache = Cache::with_budget(8);
        cache.insert((1, 0, 0), vec![0; 9]);
        assert!(cache.get((1, 0, 0)).is_none());
    }
findings:
  - path: src/cache.rs
    quote: |2
              if let Some((used, _)) = self.tiles.remove(&id) {
                  self.by_use.remove(&used);
              }
    category: correctness
    text: >-
      Replacing a tile does not subtract the old tile's size from bytes. Every redraw inflates the count for good,
      until the cache evicts each tile as soon as it is inserted.
