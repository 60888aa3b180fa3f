const DRAWN_WITH = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "stop-color",
  "font-family",
  "font-size",
  "font-style",
  "font-weight",
  "text-anchor",
  "opacity",
];

export function download(name: string, type: string, contents: BlobPart) {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([contents], { type })),
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** With the style sheet's effects written onto each element, so that the file stands alone. It is always on white. */
export function downloadSvg(name: string, svg: SVGSVGElement | null, title: string) {
  if (!svg) return;
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll<SVGElement>("*");
  document.documentElement.classList.add("on-paper");
  svg.querySelectorAll("*").forEach((element, at) => {
    const style = getComputedStyle(element);
    for (const property of DRAWN_WITH) {
      copies[at]?.style.removeProperty(property);
      copies[at]?.setAttribute(property, style.getPropertyValue(property));
    }
  });
  document.documentElement.classList.remove("on-paper");
  copy.style.background = "white";
  copy.prepend(Object.assign(document.createElementNS(svg.namespaceURI, "title"), { textContent: title }));
  download(name, "image/svg+xml", new XMLSerializer().serializeToString(copy));
}
