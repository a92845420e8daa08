// Under each chart, the buttons that save it and its data.

const [PNG_SCALE, PNG_MARGIN] = [3, 8];

function save(name, blob) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// As common/spreadsheets.py does, an apostrophe keeps text that looks like a formula from being run as one.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

// From rows that all have the same keys. Without the mark at its start, Excel would not read it as UTF-8.
const asCsv = (rows) =>
  `\ufeff${[Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => row.map(csvCell)).join("\n")}\n`;

// Words that any system takes as a file's name.
const fileName = (...words) => (words.join(" ").match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, 80).toLowerCase();

const asText = (svg) => new XMLSerializer().serializeToString(svg);

async function asPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(asText(svg))}`;
  await image.decode();
  const [width, height] = [image.width, image.height].map((side) => (side + 2 * PNG_MARGIN) * PNG_SCALE);
  const canvas = element("canvas", { width, height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, width, height);
  context.scale(PNG_SCALE, PNG_SCALE);
  context.drawImage(image, PNG_MARGIN, PNG_MARGIN);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function withDownloads(figure) {
  const [svg, { name, csv }] = [figure.querySelector("svg"), figure.dataset];
  const formats = {
    SVG: () => new Blob([asText(svg)], { type: "image/svg+xml" }),
    PNG: () => asPng(svg),
    CSV: () => new Blob([csv], { type: "text/csv" }),
  };
  const buttons = Object.entries(formats).map(([format, make]) => {
    const file = `${name}.${format.toLowerCase()}`;
    const button = element("button", { "aria-label": `Save ${file}` }, format);
    button.onclick = async () => save(file, await make());
    return button;
  });
  figure.append(element("figcaption", {}, "Save as", buttons));
  return figure;
}

document.querySelectorAll("figure").forEach(withDownloads);
