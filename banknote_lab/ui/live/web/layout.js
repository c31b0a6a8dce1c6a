// Where each unit of the drawing stands. A wide layer becomes a block, and a wider one has pages.

const LARGEST_TILE = 62;
const SMALLEST_TILE = 17;
const SMALLEST_IN_A_COLUMN = 24;
const MOST_TILES = 128;

const gapFor = (tile) => Math.max(3, Math.round(tile / 7));

/** The largest tiles at which `count` units fit a box, or as many as fit at the smallest. */
function arrange(count, width, height, isLabelled) {
  const fit = (tile) => {
    const pitch = tile + gapFor(tile);
    const rows = Math.max(1, Math.floor((height + gapFor(tile)) / pitch));
    const mayBeBlock = !isLabelled && count * (SMALLEST_IN_A_COLUMN + 3) > height;
    const columns = mayBeBlock ? Math.max(1, Math.floor((width + gapFor(tile)) / pitch)) : 1;
    return { tile, rows, perPage: Math.min(rows * columns, MOST_TILES) };
  };
  let tile = Math.max(SMALLEST_TILE, Math.min(LARGEST_TILE, Math.floor(width)));
  while (tile > SMALLEST_TILE && fit(tile).perPage < count) tile--;
  return fit(tile);
}

/** For each layer: its edges, and a box for each unit on the page on show. */
export function layOut(sizes, pages, { left, top, width, height }) {
  const last = sizes.length - 1;
  const isLabelled = (layer) => layer === 0 || layer === last;
  const slim = Math.min(LARGEST_TILE, (0.56 * width) / sizes.length);
  const isWide = (size, layer) => !isLabelled(layer) && size * (SMALLEST_IN_A_COLUMN + 3) > height;
  const wide = sizes.filter(isWide).length;
  const roomy = Math.max(slim, (0.7 * width - slim * (sizes.length - wide)) / wide);

  const layers = sizes.map((size, layer) => {
    const room = isWide(size, layer) ? roomy : slim;
    const { tile, rows, perPage } = arrange(size, room, height, isLabelled(layer));
    const pageCount = Math.ceil(size / perPage);
    const first = ((pages[layer] ?? 0) % pageCount) * perPage;
    const count = Math.min(perPage, size - first);
    const columns = Math.ceil(count / rows);
    const span = columns * (tile + gapFor(tile)) - gapFor(tile);
    return { size, tile, first, count, columns, span, isPaged: pageCount > 1 };
  });

  const between = (width - layers.reduce((sum, { span }) => sum + span, 0)) / last;
  let edge = left;
  return layers.map((shape, layer) => {
    const { tile, first, count, columns, span } = shape;
    const rows = Math.ceil(count / columns);
    const across = tile + gapFor(tile);
    const down = columns > 1 ? across : Math.min(1.5 * tile, (height - tile) / (rows - 1 || 1));
    const start = edge;
    const summit = top + (height - tile - down * (rows - 1)) / 2;
    edge += span + between;
    const units = Array.from({ length: count }, (_, at) => ({
      layer,
      unit: first + at,
      x: Math.round(start + (at % columns) * across),
      y: Math.round(summit + Math.floor(at / columns) * down),
      tile,
    }));
    return { ...shape, left: start, right: start + span, units };
  });
}
