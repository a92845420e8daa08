// Under each chart, the buttons that save it and its data.

const PNG_SCALE = 3;

function save(name, blob) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const asText = (svg) => new XMLSerializer().serializeToString(svg);

async function asPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(asText(svg))}`;
  await image.decode();
  const canvas = element("canvas", { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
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
