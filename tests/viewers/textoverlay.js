// The plugin itself is made for Mirador 3, so only its reader of OCR files runs here.
import { parseOcr } from "./node_modules/.viewers/mirador-textoverlay/es/lib/ocrFormats.js";

window.parseOcr = parseOcr;
