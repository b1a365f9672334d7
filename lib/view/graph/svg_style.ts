/** Pixels. Common monospace fonts are at most 0.602 of their size wide. */
export const CHARACTER = 6.65;
export const ROW = 14;
export const PADDING = 6;

export const COLORS = { worse: "#e8590c", better: "#1c7ed6", changed: "#c99700", heat: "#f76707", loop: "#9c6ade" };

const blend = (color: string, percent: number) =>
  `fill:${color};fill:color-mix(in srgb,${color} ${percent}%,currentColor)`;

/** As in the HTML style, text takes the colour around it and fills are translucent, so that it suits any theme. */
export const SVG_STYLE = `
.hlg{font:11px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.hlg text{fill:currentColor;white-space:pre}
.hlg .end{text-anchor:end}
.hlg .middle{text-anchor:middle}
.hlg .bold{font-weight:700}
.hlg .dim{opacity:.72}
.hlg .source{font-style:italic;${blend("#0ca678", 60)}}
.hlg .caption{font:600 13px system-ui,sans-serif}
.hlg .legend{font:11px system-ui,sans-serif;opacity:.72}
.hlg text.worse,.hlg tspan.worse{${blend(COLORS.worse, 70)}}
.hlg text.better,.hlg tspan.better{${blend(COLORS.better, 70)}}
.hlg tspan.changed{${blend(COLORS.changed, 60)}}
.hlg tspan.loop{${blend(COLORS.loop, 75)}}
.hlg .frame{fill:#88888810;stroke:#888}
.hlg .frame.entry,.hlg .frame.focused{stroke:currentColor;stroke-width:2}
.hlg .halo{fill:none;stroke:currentColor;stroke-width:3}
.hlg .frame.worse{stroke:${COLORS.worse};stroke-width:2}
.hlg .frame.better{stroke:${COLORS.better};stroke-width:2}
.hlg .frame.changed{stroke:${COLORS.changed};stroke-width:2}
.hlg .frame.changed.brief{stroke-width:1}
.hlg .frame.folded{stroke-dasharray:5 3}
.hlg .ghost{fill:none;stroke:#8887;stroke-dasharray:2 4}
.hlg .cold{opacity:.7}
.hlg .link{color:#888}
.hlg .link.back{color:${COLORS.loop}}
.hlg .link:hover{color:inherit}
.hlg .link path{fill:none;stroke:currentColor}
.hlg .link polygon{fill:currentColor}
.hlg .link.dashed path{stroke-dasharray:8 4}
.hlg .link.untaken path{stroke-dasharray:2 3}
`.replaceAll("\n", "");

/** A file has no page around it to take colours from. */
export const STANDALONE_STYLE = ":root.hlg{color:#1f2328;background:#fff}" +
  "@media(prefers-color-scheme:dark){:root.hlg{color:#e6e8eb;background:#16181d}}";
