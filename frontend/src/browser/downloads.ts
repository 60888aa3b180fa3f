const DRAWN_WITH = ["fill", "stroke", "stroke-width", "font-family", "font-size", "font-weight", "opacity"];

export function download(name: string, type: string, text: string) {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([text], { type })),
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** With the style sheet's effects written onto each element, so that the file stands alone. */
export function downloadSvg(name: string, svg: SVGSVGElement | null, title: string) {
  if (!svg) return;
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((element, at) => {
    const style = getComputedStyle(element);
    for (const property of DRAWN_WITH) copies[at]?.setAttribute(property, style.getPropertyValue(property));
  });
  copy.style.background = getComputedStyle(svg).backgroundColor;
  copy.prepend(Object.assign(document.createElementNS(svg.namespaceURI, "title"), { textContent: title }));
  download(name, "image/svg+xml", new XMLSerializer().serializeToString(copy));
}
