/** What a script adds to the public site's pages, which the server renders in `crates/site`. */
import { linkLines } from "./lines";
import { enhanceMenus } from "./menus";
import { rememberViews } from "./views";
import { Zoom } from "./Zoom";

enhanceMenus();
rememberViews();
const scan = document.querySelector<HTMLElement>(".scan");
const text = document.querySelector<HTMLElement>(".transcript");
if (scan && text) linkLines(text, scan, new Zoom(scan));
