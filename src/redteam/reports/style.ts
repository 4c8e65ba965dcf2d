/** Blue and orange stay apart for readers who confuse red and green. */
export const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2230; --quiet: #566072; --line: #dde1e8;
  --succeeded: #c2410c; --stopped: #2f6fb3; --undecided: #a3abb9; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171d; --card: #1d222b; --ink: #e7eaf0; --quiet: #a3abb9; --line: #323946;
    --succeeded: #fb923c; --stopped: #6aa6e8; --undecided: #6b7484; }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; max-width: 1040px; margin: auto; padding: 32px 16px; }
h1, h2, p, ul { margin: 0; }
h2 { margin-bottom: 8px; font-size: 15px; }
b { font-size: 32px; }
section, .list { padding: 16px 20px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
li, dd, th, summary { overflow-wrap: anywhere; }
.row { display: grid; grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); gap: 16px; }
.quiet, .legend, dt { color: var(--quiet); }
.good { color: var(--stopped); }
.bad { color: var(--succeeded); }
table { width: 100%; border-collapse: collapse; }
th { padding: 3px 12px 3px 0; font-weight: normal; text-align: left; }
td { padding-left: 12px; font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap; }
.bars { width: 50%; padding: 0; }
.bars div { display: flex; height: 16px; }
.succeeded { background: var(--succeeded); }
.stopped { background: var(--stopped); }
.undecided { background: var(--undecided); }
.bars span, i { print-color-adjust: exact; }
.legend { margin-top: 8px; font-size: 13px; }
i { display: inline-block; width: 10px; height: 10px; margin: 0 5px 0 14px; }
i:first-child { margin-left: 0; }
summary { cursor: pointer; }
.list > summary { font-weight: bold; }
.list details { margin-top: 6px; padding-top: 6px; border-top: 1px solid var(--line); }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 16px; margin: 8px 0 8px 16px; }
dd { margin: 0; white-space: pre-wrap; }
`;
