/** Of a feature, a tap, or a concept at a tap. */
export const trackOf = (name: string) => name.slice(0, name.indexOf("."));
export const tapOf = (feature: string) => feature.slice(0, feature.lastIndexOf("."));
