/** The outcomes differ in lightness as well as hue, so that they can be told apart without seeing colour. */
export const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --panel: #fff; --text: #171c26; --muted: #5b6473; --line: #e2e5eb;
  --track: #eef0f4; --accent: #3355cc; --good: #0b7359; --warn: #8f5600; --bad: #bf2b3a;
  --fixed: #12876b; --deferred: #8fd3bf; --dismissed: #eda12f; --resolved: #9a86dd; --merged_open: #cc3a4b;
  --closed_open: #7c8696; --open: #d3d8e0; }
@media (prefers-color-scheme: dark) { :root { --page: #0f1218; --panel: #181c25; --text: #e8ebf1; --muted: #9aa4b5;
  --line: #2a303d; --track: #232936; --accent: #8aa4ff; --good: #55d0ad; --warn: #f0b65a; --bad: #ff8791;
  --fixed: #27a887; --deferred: #a5e3d0; --merged_open: #e5596a; --open: #414a5b; } }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, "Segoe UI", sans-serif;
  overflow-wrap: break-word; }
a { color: var(--accent); text-decoration: none; } a:hover { text-decoration: underline; }
h1, h2, h3, p, ul { margin: 0; padding: 0; } ul { list-style: none; }
h1 { font-size: 20px; letter-spacing: -.01em; } h2 { font-size: 15px; } h3 { font-size: 14px; }
small, .note { display: block; color: var(--muted); font-size: 12.5px; font-weight: 400; }
code, pre { font: 12.5px/1.5 ui-monospace, Consolas, monospace; }
pre { margin: 0; padding: 12px; border-radius: 8px; background: var(--track); white-space: pre-wrap; overflow-wrap: anywhere; }
time { white-space: nowrap; }
.top { background: var(--panel); border-bottom: 1px solid var(--line); }
.top > div, main, footer { max-width: 1240px; margin: auto; padding: 0 24px; }
.top > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 24px; }
.brand { font-size: 16px; font-weight: 700; color: var(--text); padding: 12px 0; }
nav { display: flex; flex-wrap: wrap; gap: 0 20px; flex: 1; }
nav a { padding: 14px 0 12px; color: var(--muted); border-bottom: 2px solid transparent; white-space: nowrap; }
nav a[aria-current] { color: var(--text); font-weight: 600; border-color: var(--accent); }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; padding-top: 18px; }
footer { padding-block: 18px 28px; color: var(--muted); font-size: 12.5px; }
.heading { display: flex; flex-wrap: wrap; gap: 10px 24px; justify-content: space-between; align-items: end; }
.heading > div { min-width: 0; }
form { display: flex; flex-wrap: wrap; gap: 8px; align-items: end; }
label { display: grid; color: var(--muted); font-size: 12px; min-width: 0; } .grow { flex: 1; }
input, button { height: 32px; padding: 0 10px; border: 1px solid var(--line); border-radius: 7px; font: inherit;
  font-size: 13px; background: var(--panel); color: var(--text); min-width: 0; }
button { background: var(--accent); border: 0; color: var(--panel); font-weight: 600; cursor: pointer; }
.ranges { display: flex; border: 1px solid var(--line); border-radius: 7px; background: var(--panel); overflow: hidden; }
.ranges a { padding: 0 10px; line-height: 30px; font-size: 13px; color: var(--muted); }
.ranges a[aria-current] { background: var(--track); color: var(--text); font-weight: 600; }
.panel, .figure { background: var(--panel); border: 1px solid var(--line); border-radius: 12px; padding: 16px 18px; min-width: 0; }
.panel { display: flex; flex-direction: column; gap: 12px; }
.panel > header { display: flex; justify-content: space-between; gap: 16px; }
.panel > header a { font-size: 13px; white-space: nowrap; } .panel > header + .note { margin-top: -11px; }
.figures, .pair { display: grid; gap: 14px; grid-template-columns: repeat(4, minmax(0, 1fr)); }
.pair { grid-template-columns: repeat(2, minmax(0, 1fr)); }
.figure { color: var(--text); padding-block: 13px; } .figure:hover { text-decoration: none; border-color: var(--accent); }
.figure span { color: var(--muted); font-weight: 600; font-size: 13px; }
.figure b { display: block; font-size: 29px; line-height: 1.25; letter-spacing: -.02em; }
.good { color: var(--good); } .warn { color: var(--warn); } .bad { color: var(--bad); } .plain { color: var(--muted); }
.badge, .alert { background: color-mix(in srgb, currentColor 10%, var(--panel)); }
.badge { display: inline-block; padding: 1px 8px; border-radius: 99px; font-size: 12px; font-weight: 600; white-space: nowrap; }
.alert { padding: 9px 14px; border-radius: 10px; border: 1px solid color-mix(in srgb, currentColor 35%, transparent); }
.alert span { color: var(--text); }
.nothing { margin: auto; padding: 22px 0; max-width: 62ch; color: var(--muted); text-align: center; }
.bars { display: grid; gap: 10px; }
.bars li { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 3px 16px; align-items: end; }
.bars .label, .bars .label small { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.value, .number { font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap; }
.value small { display: inline; margin-right: 8px; }
.bar { display: block; grid-column: 1 / -1; width: 100%; height: 7px; border-radius: 3px; background: var(--track); }
.outcomes { width: 150px; height: 10px; margin-top: 5px; }
.weeks { width: 100%; height: 160px; overflow: visible; } .weeks line { stroke: var(--line); }
.weeks text { fill: var(--muted); font-size: 11.5px; text-anchor: middle; } .weeks .rate { fill: var(--text); font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; font-size: 12.5px; color: var(--muted); } .legend b { color: var(--text); }
.legend i { display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 2px; }
${["accent", "fixed", "deferred", "dismissed", "resolved", "merged_open", "closed_open", "open"]
  .map((name) => `.${name} { fill: var(--${name}); background: var(--${name}); }`)
  .join("\n")}
.scroll { overflow-x: auto; } table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 18px 8px 0; text-align: left; vertical-align: top; } :is(th, td):last-child { padding-right: 0; }
th { color: var(--muted); font-size: 12px; font-weight: 600; white-space: nowrap; } td { border-top: 1px solid var(--line); }
th.number { text-align: right; } .wide { min-width: 190px; overflow-wrap: anywhere; }
.pages { display: flex; gap: 20px; justify-content: center; }
.comment { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; max-width: 900px; padding-left: 14px;
  border-left: 3px solid var(--line); overflow-wrap: anywhere; }
.comment p { white-space: pre-wrap; } .comment h4 { margin: 6px 0 0; font-size: 15px; }
.comment :is(ul, ol) { margin: 0; padding-left: 22px; list-style: revert; }
.comment code { padding: 1px 4px; border-radius: 4px; background: var(--track); }
.entry { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding-top: 12px; border-top: 1px solid var(--line); }
@media (max-width: 860px) { .figures { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 10px; }
  .pair { grid-template-columns: minmax(0, 1fr); } .top > div, main, footer { padding-inline: 14px; }
  nav { order: 1; flex-basis: 100%; gap: 0 16px; } nav a { padding: 6px 0; } .brand { flex: 1; }
  .panel, .figure { padding-inline: 14px; } form, .ranges { width: 100%; } label { flex: 1 1 40%; }
  .ranges a { flex: 1; text-align: center; } }
@media (max-width: 640px) { thead { display: none; } tr { display: block; padding: 8px 0; border-top: 1px solid var(--line); }
  td, td.number, td.wide { display: grid; grid-template-columns: 92px minmax(0, 1fr); gap: 8px; min-width: 0; padding: 2px 0;
    border: 0; text-align: left; }
  td::before { content: attr(data-heading); color: var(--muted); font-size: 12px; line-height: 20px; } }
`;
