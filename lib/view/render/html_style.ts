/**
 * The style of every HTML display. A notebook does not tell its outputs which theme is on, so text takes the colour
 * around it and fills are translucent: one style serves light and dark. Worse is vermilion and better is blue, which
 * the common kinds of colour blindness keep apart.
 */
export const STYLE = `
.hl{--worse:#e8590c;--better:#1c7ed6;--changed:#c99700;--rule:#8884;--mono:ui-monospace,Menlo,Consolas,
"DejaVu Sans Mono",monospace;font:14px/1.5 system-ui,sans-serif;max-width:100%}
div.hl h3{font-size:1.1em;font-weight:600;margin:1.2em 0 .4em;overflow-wrap:anywhere}
div.hl>h3:first-child{margin-top:.3em}
div.hl p,div.hl ul,div.hl ol{margin:.4em 0;overflow-wrap:anywhere}
div.hl pre{font:12px/1.4 var(--mono);margin:.5em 0;padding:0;white-space:pre;overflow-x:auto;background:none}
.hl .bold{font-weight:600}
.hl .dim{opacity:.7}
.hl .worse{color:color-mix(in srgb,var(--worse) 75%,currentColor)}
.hl .better{color:color-mix(in srgb,var(--better) 75%,currentColor)}
.hl .changed{color:color-mix(in srgb,var(--changed) 65%,currentColor)}
.hl .warning{border-left:3px solid var(--changed);background:#c997001c;padding:.3em .7em}
.hl .footer{font-size:12px;opacity:.7}
.hl .rows,.hl .picture,.hl .figure{overflow-x:auto;margin:.4em 0}
div.hl .rows table{border-collapse:collapse;table-layout:auto;margin:0;font-size:13px;color:inherit;
font-variant-numeric:tabular-nums}
div.hl .rows table tr{background:none}
div.hl .rows tbody tr:hover{background:#8882}
div.hl .rows th,div.hl .rows td{padding:3px 10px;text-align:left;white-space:nowrap;border-bottom:1px solid var(--rule)}
div.hl .rows th{font-weight:600}
div.hl .rows .number{text-align:right}
.hl .drawing:has(svg){display:block!important}
.hl .drawing:has(svg)+.undrawn{display:none}
.hl .zoom{display:block;width:fit-content;cursor:pointer}
.hl .zoom input{vertical-align:middle}
.hl .zoom:has(:checked)+.panes .canvas{min-width:0!important}
.hl .panes{display:flex;gap:0 16px}
.hl .pane{flex:1 1 0;min-width:0}
div.hl p.caption{font-size:13px;font-weight:600;border-bottom:1px solid var(--rule);white-space:nowrap;overflow:hidden;
text-overflow:ellipsis}
.hl .canvas{position:relative;margin:auto}
div.hl .canvas svg{display:block;width:100%;height:auto}
.hl .lead{position:absolute;top:0;width:1px;height:1px;scroll-snap-align:none center;scroll-initial-target:nearest}
.hl summary{font-size:12px;opacity:.7;cursor:pointer;width:fit-content}
.hl .code{font:12px var(--mono)}
.hl .bar{display:inline-block;position:relative;width:80px;height:10px;margin-left:8px}
.hl .bar i{position:absolute;top:0;bottom:0;background:#888}
.hl .bar.signed{background:linear-gradient(#888,#888) center/1px 100% no-repeat}
.hl .worse .bar i{background:var(--worse)}
.hl .better .bar i{background:var(--better)}
div.hl .rows th.code{font-family:inherit;font-size:inherit}
div.hl .rows td.code+.code,div.hl .rows td.code:has(+.code){white-space:normal;overflow-wrap:anywhere;min-width:24ch}
@media(max-width:1100px){div.hl .rows td.code{white-space:normal;overflow-wrap:anywhere;min-width:24ch}}
@media(max-width:760px){
.hl .panes{display:block}
.hl .bar,div.hl .rows td:empty{display:none}
div.hl .rows table,div.hl .rows thead,div.hl .rows tbody{display:block}
div.hl .rows tr{display:flex;flex-wrap:wrap;gap:0 10px;padding:4px 0;border-bottom:1px solid var(--rule)}
div.hl .rows th,div.hl .rows td{padding:0;border:0;font-size:12px}
div.hl .rows td.code{order:-1;flex-basis:100%}
div.hl .rows th.code{order:-1}}
`.replaceAll("\n", "");
