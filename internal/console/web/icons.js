import { svg } from "./dom.js";

// Strokes on a grid of 16.
const paths = {
  overview: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  keys: "M8 8.5 14 2.5M12 4.5l2 2M8.5 10.5a3.25 3.25 0 1 1-6.5 0 3.25 3.25 0 0 1 6.5 0Z",
  memory: "M2.5 3.5h11M2.5 8h7.5M2.5 12.5h4",
  hot: "M9 1.5 3.5 9H8l-1 5.5L12.5 7H8Z",
  slow: "M8 5v3.2l2 1.3M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0Z",
  clients: "M2.5 14a5.5 4.5 0 0 1 11 0M10.5 4.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0Z",
  terminal: "m2.5 4 4 4-4 4M8.5 12.5h5",
  cluster: "M2 2h5v5H2ZM9 2h5v5H9ZM2 9h5v5H2ZM9 9h5v5H9Z",
  theme: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM8 2v12M10 4.5v7M12 6v4",
  leave: "M6.5 2.5h-4v11h4M6.5 8H14m-3-3 3 3-3 3",
  refresh: "M13.5 8a5.5 5.5 0 1 1-2-4.25M12.5 1.5v3h-3",
  edit: "M2.5 13.5 3 10.5l8-8L13.5 5l-8 8Z",
  remove: "M2.5 4h11M6 4V2h4v2M4 4l.5 10h7L12 4",
  open: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5l-4 4M2.5 13.5l4-4",
  previous: "m10 3.5-4.5 4.5 4.5 4.5",
  next: "m6 3.5 4.5 4.5-4.5 4.5",
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: paths[name] }));
