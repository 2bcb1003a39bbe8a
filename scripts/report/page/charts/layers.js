// Places for the boxes of a graph whose edges run from left to right, after Sugiyama: boxes go in
// layers, a long edge gets a waypoint in each layer that it crosses, and the layers are put in
// order, so that few edges cross and none runs through a box.
import { groupBy, sumOf } from "../model.js";

/**
 * @typedef {object} Box
 * @property {number} height
 * @property {number} layer
 * @property {number} y Of its top.
 *
 * @typedef {object} Edge
 * @property {Box} from
 * @property {Box} to
 * @property {Box[]} way Its waypoints.
 */

const BOX_GAP = 22;
const SWEEPS = 8;

/**
 * Each box lies left of all that it points to. An edge that closes a cycle is ignored.
 * @param {Box[]} boxes
 * @param {Edge[]} edges
 */
function assignLayers(boxes, edges) {
  const outgoing = groupBy(edges, ({ from }) => from);
  /** @type {Map<Box, number>} How far from the right; -1 while it is being worked out. */
  const depths = new Map();
  /** @type {(box: Box) => number} */
  const depthOf = (box) => {
    if (!depths.has(box)) {
      depths.set(box, -1);
      depths.set(box, 1 + Math.max(-1, ...(outgoing.get(box) || []).map(({ to }) => depthOf(to))));
    }
    return Number(depths.get(box));
  };
  const deepest = Math.max(...boxes.map(depthOf));
  for (const box of boxes) box.layer = deepest - depthOf(box);
  // Then each box moves left, next to those that point to it.
  for (const box of [...boxes].sort((a, b) => a.layer - b.layer)) {
    const sources = edges.filter(({ from, to }) => to === box && from.layer < box.layer);
    if (sources.length) box.layer = 1 + Math.max(...sources.map(({ from }) => from.layer));
  }
}

/**
 * Puts each box as near to its target as possible. Boxes that collide move as a block.
 * @param {Box[]} layer
 * @param {(box: Box) => number} target The target for a box's middle.
 */
function settleLayer(layer, target) {
  const targets = new Map(layer.map((box) => [box, target(box)]));
  layer.sort((a, b) => Number(targets.get(a)) - Number(targets.get(b)));
  /** @type {{boxes: Box[], top: number, height: number}[]} */
  const blocks = [];
  for (const box of layer) {
    let block = {
      boxes: [box],
      top: Number(targets.get(box)) - box.height / 2,
      height: box.height + BOX_GAP,
    };
    for (
      let last = blocks[blocks.length - 1];
      last && last.top + last.height > block.top;
      last = blocks[blocks.length - 1]
    ) {
      const boxes = [...last.boxes, ...block.boxes];
      const top =
        (last.top * last.boxes.length + (block.top - last.height) * block.boxes.length) /
        boxes.length;
      block = { boxes, top, height: last.height + block.height };
      blocks.pop();
    }
    blocks.push(block);
  }
  for (const { boxes, top } of blocks) {
    boxes.reduce((y, box) => (box.y = y) + box.height + BOX_GAP, top);
  }
}

/**
 * Sets every box's layer and y, and every edge's way.
 * @param {Box[]} boxes
 * @param {(Edge & {fromY: number, toY: number})[]} edges With where they meet their boxes.
 * @returns {number} The height of it all.
 */
export function arrange(boxes, edges) {
  assignLayers(boxes, edges);
  const pulls = edges.flatMap((edge) => {
    const { from, to } = edge;
    const [first, last] =
      to.layer > from.layer ? [from.layer + 1, to.layer - 1] : [to.layer + 1, from.layer];
    edge.way =
      from === to
        ? []
        : Array.from({ length: last - first + 1 }, (_, i) => ({
            height: 0,
            layer: first + i,
            y: 0,
          }));
    if (to.layer <= from.layer) edge.way.reverse();
    const stops = [
      { box: from, at: edge.fromY },
      ...edge.way.map((box) => ({ box, at: 0 })),
      { box: to, at: edge.toY },
    ];
    return from === to
      ? []
      : stops.slice(1).flatMap((stop, i) => [
          [stop, stops[i]],
          [stops[i], stop],
        ]);
  });
  const all = [...boxes, ...edges.flatMap(({ way }) => way)];
  const layers = [...groupBy(all, ({ layer }) => layer)]
    .sort(([a], [b]) => a - b)
    .map(([, layer]) => layer);
  const pullsOn = groupBy(pulls, ([own]) => own.box);
  layers.forEach((layer) => settleLayer(layer, () => 0));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    // In the first sweeps, a layer looks only at the layer that the sweep comes from.
    const side = sweep % 2 ? 1 : -1;
    for (const layer of side < 0 ? layers : [...layers].reverse()) {
      settleLayer(layer, (box) => {
        const relevant = (pullsOn.get(box) || []).filter(
          ([, other]) => sweep >= SWEEPS / 2 || other.box.layer === box.layer + side,
        );
        const tops = relevant.map(([own, other]) => other.box.y + other.at - own.at);
        return (tops.length ? sumOf(tops) / tops.length : box.y) + box.height / 2;
      });
    }
  }
  const top = Math.min(...all.map(({ y }) => y));
  for (const box of all) box.y = Math.round(box.y - top);
  return Math.max(...all.map(({ y, height }) => y + height));
}
