import { html } from "../view.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  alert: `${ring(12, 12, 9)}M12 7.5v5.5M12 16.5v.01`,
  book: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5c-3.5-.5-6.5 0-8.5 1.5v13",
  calendar: "M6 5h12q2 0 2 2v11q0 2-2 2H6q-2 0-2-2V7q0-2 2-2M4 10h16M8.5 3v4M15.5 3v4",
  chart: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${ring(12, 12, 9)}M12 7v5l3.5 2`,
  close: "m6 6 12 12M18 6 6 18",
  copy: "M11 9h7q2 0 2 2v7q0 2-2 2h-7q-2 0-2-2v-7q0-2 2-2M15 5.5Q15 4 13 4H6Q4 4 4 6v7q0 2 1.5 2",
  down: "M12 5v14m-6-6 6 6 6-6",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 20h14",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  file: "M14 3H7Q5 3 5 5v14q0 2 2 2h10q2 0 2-2V8zv5h5M9 13h6M9 17h4",
  inbox: "M3.5 13 6 5h12l2.5 8v4q0 2-2 2h-13q-2 0-2-2zh5l1.5 2.5h4l1.5-2.5h5",
  memory: "m12 4 9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  menu: "M4 7h16M4 12h16M4 17h10",
  pay: `M5 6h14q2 0 2 2v8q0 2-2 2H5q-2 0-2-2V8q0-2 2-2${ring(12, 12, 2.5)}M6.5 12v.01M17.5 12v.01`,
  people: `${ring(9, 8, 3.5)}M3 20c0-7 12-7 12 0M16 4.7c3 1 3 5.6 0 6.6M18 15c2 .8 3 2.5 3 5`,
  plus: "M12 5v14M5 12h14",
  retry: "M19.5 13A7.5 7.5 0 1 1 17.5 7l2 2m0-5v5h-5",
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  send: "M12 19V5m-6 6 6-6 6 6",
  settings: `M4 8h8M17 8h3${ring(14.5, 8, 2.5)}M4 16h3M12 16h8${ring(9.5, 16, 2.5)}`,
  stop: "M8 8h8v8H8z",
  sun: `${ring(12, 12, 4)}M12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.6 5.6l1 1M17.4 17.4l1 1M5.6 18.4l1-1M17.4 6.6l1-1`,
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v3q0 2 2 2h12q2 0 2-2v-3",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

export const IconButton = ({ icon, label, ...rest }) =>
  html`<button type="button" class="icon-button" aria-label=${label} title=${label} ...${rest}>
    <${Icon} name=${icon} />
  </button>`;

export const Logo = () =>
  html`<img class="logo" src=${new URL("../icon.svg", import.meta.url).href} alt="" />`;
