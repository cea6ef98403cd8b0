"use strict";
const PAUSE = 160, PER_CELL = 70, SHORTEST = 180, LONGEST = 1500, CELL = 48;
const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

// Offsets come in pairs, one for each leg. Between two legs the layer jumps.
function glide(layer) {
  const points = layer.dataset.glide.split(" ").map(point => point.split(",").map(Number));
  let travelled = 0;
  const frames = points.map(([x, y], index) => {
    if (index % 2) travelled += Math.hypot(x - points[index - 1][0], y - points[index - 1][1]);
    return { transform: `translate(${x}px, ${y}px)`, offset: travelled };
  });
  for (const frame of frames) frame.offset /= travelled || 1;
  const duration = Math.min(LONGEST, Math.max(SHORTEST, travelled / CELL * PER_CELL));
  return layer.animate(frames, { duration, easing: "ease-out" });
}

function player(section) {
  const find = selector => section.querySelector(selector);
  const layers = [...section.querySelectorAll("[data-from]")].map(element => (
    { element, from: +element.dataset.from, until: +(element.dataset.until ?? Infinity) }
  ));
  const moves = [...section.querySelectorAll("ol button")], last = moves.length - 1;
  let now = 0, playing = false, glides = [], ticket = 0;
  const isCurrent = layer => layer.from <= now && now < layer.until;

  function show(isSeen) {
    for (const layer of layers) {
      const seen = isSeen(layer);
      if (seen !== layer.seen) layer.element.setAttribute("display", seen ? "inline" : "none");
      layer.seen = seen;
    }
  }

  // Stepping on by one glides the pieces first. Any later call takes over from an earlier one.
  async function go(wanted) {
    const mine = ++ticket, target = Math.max(0, Math.min(last, wanted)), stepped = target === now + 1;
    glides.forEach(animation => animation.finish());
    moves[now].removeAttribute("aria-current");
    now = target;
    moves[now].setAttribute("aria-current", "step");
    find("ol").scrollTop = moves[now].offsetTop - 52;
    find("input").value = now;
    find("output").textContent = `Move ${now} of ${last} · ${moves[now].dataset.status}`;
    if (stepped && !calm) {
      const moving = layers.filter(layer => layer.from === now && layer.element.dataset.glide);
      const waits = layer => layer.from === now && layer.element.closest(".after-glide");
      show(layer => moving.includes(layer) || isCurrent(layer) && !waits(layer));
      glides = moving.map(layer => glide(layer.element));
      await Promise.all(glides.map(animation => animation.finished));
      if (mine !== ticket) return;
    }
    show(isCurrent);
    if (now === last) setPlaying(false);
    setTimeout(() => playing && mine === ticket && go(now + 1), stepped && !calm ? PAUSE : 3 * PAUSE);
  }

  function setPlaying(on) {
    playing = on;
    find(".play").textContent = on ? "Pause" : "Play";
  }

  function jump(move) {
    setPlaying(false);
    go(move);
  }

  function toggle() {
    setPlaying(!playing);
    if (playing) go(now === last ? 0 : now + 1);
  }

  const keys = { ArrowLeft: () => jump(now - 1), ArrowRight: () => jump(now + 1), " ": toggle };
  find(".back").onclick = keys.ArrowLeft;
  find(".next").onclick = keys.ArrowRight;
  find(".play").onclick = toggle;
  find("input").max = last;
  find("input").oninput = event => jump(+event.target.value);
  moves.forEach((move, index) => move.onclick = () => jump(index));
  go(0);
  return { section, keys };
}

// The keys drive the player that was last clicked or focused.
const players = [...document.querySelectorAll("section:has(.controls)")].map(player);
let current = players[0];
for (const each of players) {
  for (const type of ["pointerdown", "focusin"]) each.section.addEventListener(type, () => current = each);
}
addEventListener("keydown", event => {
  const action = current?.keys[event.key];
  const pressesButton = event.key === " " && event.target.matches("button");
  if (!action || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
