// The tooltip for any element with a data-tip attribute, when it is pointed at or has the focus.
import { fill, html } from "./dom.js";

const TIP_GAP = 12;

export const tipBox = html("div", { id: "tip", role: "tooltip", hidden: true });

/** @param {Event} event */
function moveTip(event) {
  const owner = event.target instanceof Element ? event.target.closest("[data-tip]") : null;
  tipBox.hidden = !owner;
  if (!owner) return;
  fill(tipBox, owner.getAttribute("data-tip"));
  const box = owner.getBoundingClientRect();
  const [x, y] =
    event instanceof MouseEvent
      ? [event.clientX, event.clientY]
      : [box.left + box.width / 2, box.top];
  const { offsetWidth: width, offsetHeight: height } = tipBox;
  const rightmost = document.documentElement.clientWidth - width - TIP_GAP;
  tipBox.style.left = `${Math.max(TIP_GAP, Math.min(x - width / 2, rightmost))}px`;
  tipBox.style.top = `${y > height + 2 * TIP_GAP ? y - height - TIP_GAP : y + 2 * TIP_GAP}px`;
}

export function hideTip() {
  tipBox.hidden = true;
}

export function followTips() {
  addEventListener("pointermove", moveTip);
  addEventListener("pointerdown", moveTip);
  addEventListener("focusin", moveTip);
  addEventListener("wheel", hideTip, { passive: true });
}
