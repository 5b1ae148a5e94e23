import { type ReactNode, useState } from "react";
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import type { Editing } from "../command";
import { CommandButton } from "../CommandControls";
import {
  hasOtherPages,
  type ImageInItem,
  pageNumbered,
} from "../session/neighbours";

export function Pager({
  editing,
  inItem,
  goTo,
}: {
  editing: Editing;
  inItem: ImageInItem;
  goTo: (image: ItemImage) => void;
}): ReactNode {
  const { session } = editing;
  const number = String(inItem.image.sequence);
  const [typed, setTyped] = useState(number);
  const goToTyped = (): Promise<void> =>
    session.run("Finding the page", async () => {
      const image = await pageNumbered(inItem, Number(typed));
      if (!image) session.say("info", `This item has no page “${typed}”.`);
      else if (session.shown) goTo(image);
    });
  return (
    hasOtherPages(inItem) && (
      <nav className="pager" aria-label="Pages">
        <CommandButton editing={editing} name="previousPage" />
        <input
          className="input"
          aria-label="Page number"
          inputMode="numeric"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onFocus={(event) => event.target.select()}
          onBlur={() => setTyped(number)}
          onKeyDown={({ key }) => key === "Enter" && goToTyped()}
        />
        <span className="muted">of {inItem.lastSequence}</span>
        <CommandButton editing={editing} name="nextPage" />
      </nav>
    )
  );
}
