/**
 * Zooms and searches a drawn flame graph, in a page or in a file of its own. It holds neither of the two characters
 * that XML would need escaped and HTML would not.
 */
export const FLAME_SCRIPT = `
for (const svg of document.querySelectorAll("svg.hlf:not(.live)")) {
  svg.classList.add("live");
  const [margin, span, character] = svg.dataset.scale.split(" ").map(Number);
  const boxes = Array.from(svg.querySelectorAll("g[data-box]"), (group) => {
    const [depth, left, width, change] = group.dataset.box.split(" ").map(Number);
    const title = group.firstChild.textContent;
    const labels = JSON.parse(group.dataset.labels);
    return { group, depth, left, width, change, title, name: title.split("\\n")[0], labels };
  });
  const status = svg.querySelector(".status");
  const fit = (text, room) => room >= text.length ? text : room > 2 ? text.slice(0, room - 1) + "…" : "";
  const hint = "Click a frame to zoom, and the top one to go back.";
  let found = "";
  const say = (text) => status.textContent = fit(text || found || hint, Math.floor(span / character));
  const zoom = (target) => {
    const scale = span / target.width;
    for (const box of boxes) {
      const shared = Math.min(box.left + box.width, target.left + target.width) - Math.max(box.left, target.left);
      const isShown = shared > Math.min(box.width, target.width) / 2;
      const isAbove = target.depth > box.depth;
      box.group.style.display = isShown ? "" : "none";
      box.group.classList.toggle("above", isAbove);
      if (!isShown) continue;
      const x = margin + (isAbove ? 0 : (box.left - target.left) * scale);
      const width = isAbove ? span : box.width * scale;
      const [frame, bar] = box.group.querySelectorAll("rect");
      frame.setAttribute("x", x);
      frame.setAttribute("width", Math.max(width - 0.6, 0.4));
      bar?.setAttribute("x", x);
      bar?.setAttribute("width", Math.max(width * box.change / box.width - 0.6, 0.4));
      box.group.lastChild.setAttribute("x", x + 3);
      const room = Math.floor((width - 5) / character);
      box.group.lastChild.textContent = box.labels.find((label) => room >= label.length) ?? fit(box.labels.at(-1), room);
    }
  };
  const search = (text) => {
    let share = 0;
    let end = 0;
    let count = 0;
    for (const box of boxes) {
      const isFound = text === "" ? false : box.name.toLowerCase().includes(text.toLowerCase());
      box.group.classList.toggle("found", isFound);
      if (!isFound) continue;
      count++;
      share += Math.max(box.left + box.width - Math.max(box.left, end), 0);
      end = Math.max(end, box.left + box.width);
    }
    svg.classList.toggle("searching", text !== "");
    found = text === "" ? "" : "Matching frames: " + count + ", over " + (share * 100).toFixed(1) + "% of the width.";
    say();
  };
  for (const box of boxes) {
    box.group.onclick = () => zoom(box);
    box.group.onmouseenter = () => say(box.title.split("\\n").reverse().join("  "));
    box.group.onmouseleave = () => say();
  }
  const field = document.createElementNS(svg.namespaceURI, "foreignObject");
  const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input");
  for (const [key, value] of Object.entries({ x: margin + span - 200, y: 4, width: 200, height: 26 })) {
    field.setAttribute(key, value);
  }
  Object.assign(input, { type: "search", placeholder: "Search", ariaLabel: "Search the flame graph" });
  input.oninput = () => search(input.value);
  field.append(input);
  svg.append(field);
  say();
}
`;
