const MAX_BYTES = 14e6; // What fits in a request, once it is base64.

export function base64(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,|^data:$/, ""));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    if (file.size > MAX_BYTES)
      reject(new Error(`${file.name} is over ${MAX_BYTES / 1e6} MB: gzip it, or use the command line.`));
    else reader.readAsDataURL(file);
  });
}
