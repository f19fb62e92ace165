title: Deploy the product reviews service
description: |
  Adds the table, its indexes, and the deployments for staging and production.
language: SQL
head:
  db/migrations/002_reviews.sql: |
    CREATE TABLE reviews (
      id bigint PRIMARY KEY,
      order_id bigint NOT NULL REFERENCES orders (id),
      stars smallint NOT NULL,
      body text
    );
    CREATE INDEX reviews_by_order ON reviews (order_id);

    -- Finds the orders that may be reviewed.
    CREATE INDEX CONCURRENTLY orders_by_status ON orders (status);

    -- One account for each address, so that nobody reviews twice.
    CREATE UNIQUE INDEX customers_by_email ON customers (lower(email));
  deploy/production/reviews.yml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: reviews
    spec:
      replicas: 3
      selector:
        matchLabels: { app: reviews }
      template:
        metadata:
          labels: { app: reviews }
        spec:
          initContainers:
            - name: migrate
              image: registry.example.com/shop/migrate:sha-4f9c2d1
              args: [up]
          containers:
            - name: reviews
              image: registry.example.com/shop/reviews:1.0.0@sha256:1f2e3d4c5b6a79881f2e3d4c5b6a79881f2e3d4c5b6a79881f2e3d4c5b6a7988
              ports:
                - containerPort: 8080
            - name: metrics
              image: registry.example.com/tools/exporter:0.26.1
  deploy/staging/reviews.yml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: reviews
    spec:
      containers:
        - name: reviews
          image: registry.example.com/shop/reviews:latest
findings:
  - rule: CONCURRENTLY
    path: db/migrations/002_reviews.sql
    quote: |
      CREATE UNIQUE INDEX customers_by_email ON customers (lower(email));
    text: The table exists already.
  - rule: Pinned images
    path: deploy/production/reviews.yml
    quote: |2
                image: registry.example.com/shop/migrate:sha-4f9c2d1
    text: A tag that names a commit is no digest.
  - rule: Pinned images
    path: deploy/production/reviews.yml
    quote: |2
                image: registry.example.com/tools/exporter:0.26.1
    text: It has only a tag.
near_misses:
  - rule: CONCURRENTLY
    path: db/migrations/002_reviews.sql
    quote: |
      CREATE INDEX reviews_by_order ON reviews (order_id);
    text: The table is new.
  - rule: Pinned images
    path: deploy/staging/reviews.yml
    quote: |2
            image: registry.example.com/shop/reviews:latest
    text: It is not production.
