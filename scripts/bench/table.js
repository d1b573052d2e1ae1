// Prints figures as the Markdown tables of docs/speed.md.

/** @param {number} count */
export const counted = (count) => count.toLocaleString("en");

/**
 * Two significant digits below 10, and whole numbers from there; a dash for what was not measured.
 * @param {number | undefined} value
 */
export function figure(value, unit = "") {
  if (value === undefined || Number.isNaN(value)) return "-";
  return (value < 10 ? value.toFixed(1) : Math.round(value).toLocaleString("en")) + unit;
}

/**
 * Prints the head, and gives what prints a row, so that each shows as soon as it is measured.
 * @param {string} title
 * @param {string[]} columns
 * @returns {(cells: string[]) => void}
 */
export function table(title, columns) {
  const row = (/** @type {string[]} */ cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n### ${title}\n`);
  row(columns);
  row(columns.map((_, index) => (index === 0 ? "---" : "---:")));
  return row;
}
