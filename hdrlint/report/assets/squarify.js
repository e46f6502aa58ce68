// The layout of a treemap.

/** Lays items out in rows along the shorter side, each row as near to squares as it can get. */
function* squarify(items, [x, y, width, height]) {
  const scale = (width * height) / sum(items, (item) => item.value);
  for (let start = 0, end = 1; start < items.length; start = end++) {
    const side = Math.min(width, height);
    const thickness = (stop) =>
      (scale * sum(items.slice(start, stop), (item) => item.value)) / side;
    const worst = (stop) =>
      Math.max(
        ...items
          .slice(start, stop)
          .map((item) => Math.abs(Math.log((item.value * scale) / thickness(stop) ** 2))),
      );
    while (end < items.length && worst(end + 1) <= worst(end)) end++;
    const across = thickness(end);
    const isColumn = width >= height;
    let along = 0;
    for (const item of items.slice(start, end)) {
      const length = (item.value * scale) / across;
      yield [item, isColumn ? [x, y + along, across, length] : [x + along, y, length, across]];
      along += length;
    }
    if (isColumn) [x, width] = [x + across, width - across];
    else [y, height] = [y + across, height - across];
  }
}
