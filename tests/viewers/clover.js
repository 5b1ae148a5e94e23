// Clover's React build. Its prebuilt web component fails on every annotation, whoever publishes it.
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import Viewer from "./node_modules/.viewers/@samvera/clover-iiif/dist/viewer/index.mjs";

window.openClover = (iiifContent) =>
  createRoot(document.getElementById("viewer")).render(
    createElement(Viewer, { iiifContent }),
  );
