title: Add a wish list to the storefront
description: |
  Customers can filter and prune their wish list. It is behind flags.
language: TypeScript
head:
  web/wishes/WishList.tsx: |
    import { useEffect, useState } from "react";
    import { request } from "../client.ts";
    import { t } from "../i18n.ts";

    interface Wish {
      id: number;
      title: string;
    }

    export function WishList() {
      const [wishes, setWishes] = useState<Wish[]>([]);
      const [filter, setFilter] = useState("");
      useEffect(() => {
        request<Wish[]>("/wishes").then(setWishes);
      }, []);

      function remove(id: number) {
        navigator.sendBeacon(`/shop/wishes/${id}/remove`);
        setWishes(wishes.filter((wish) => wish.id !== id));
      }

      const shown = wishes.filter((wish) => wish.title.includes(filter));
      return (
        <section className="wish list" data-testid="Wish list">
          <h2>{t("wishes.title")}</h2>
          <p>{t("wishes.count", { count: wishes.length })}</p>
          <input placeholder={t("wishes.filter")} value={filter} onChange={(event) => setFilter(event.target.value)} />
          <ul>
            {shown.map((wish) => (
              <li key={wish.id}>
                {wish.title}
                <button type="button" aria-label={`Remove ${wish.title}`} onClick={() => remove(wish.id)} />
              </li>
            ))}
          </ul>
          <footer>
            {shown.length === 0 && (filter ? "No matches" : t("wishes.empty"))}
          </footer>
        </section>
      );
    }
  flags.yml: |
    new_checkout:
      owner: payments
      expires: 2026-06-30
    wish_list:
      owner: storefront
      description: Remove once the wish list is live for everyone.
    wish_list_sharing:
      owner: storefront
      expires: 2026-09-30
    pause_wish_emails:
      owner: storefront
      kill_switch: true
findings:
  - rule: sees or hears
    path: web/wishes/WishList.tsx
    quote: |2
                  <button type="button" aria-label={`Remove ${wish.title}`} onClick={() => remove(wish.id)} />
    text: The label is not translated.
  - rule: sees or hears
    path: web/wishes/WishList.tsx
    quote: |2
              {shown.length === 0 && (filter ? "No matches" : t("wishes.empty"))}
    text: The text is not translated.
  - rule: reach the server
    path: web/wishes/WishList.tsx
    quote: |2
          navigator.sendBeacon(`/shop/wishes/${id}/remove`);
    text: The beacon goes around the client.
  - rule: Feature flags expire
    path: flags.yml
    quote: |
      wish_list:
        owner: storefront
        description: Remove once the wish list is live for everyone.
    text: The flag has no date.
near_misses:
  - rule: sees or hears
    path: web/wishes/WishList.tsx
    quote: |2
          <section className="wish list" data-testid="Wish list">
    text: No customer sees a test id.
  - rule: Feature flags expire
    path: flags.yml
    quote: |
      pause_wish_emails:
        owner: storefront
        kill_switch: true
    text: A kill switch needs no date.
