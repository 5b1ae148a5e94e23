import {
  ArrowLeft,
  BadgeCheck,
  Ellipsis,
  ExternalLink,
  EyeOff,
  RefreshCw,
  ScanText,
  WholeWord,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { pageName } from "../../api/items";
import { itemLink } from "../../api/links";
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import { Guidelines } from "../../project/Guidelines";
import { LearnButton } from "../../project/hands/LearnButton";
import { Menu, MenuItem, ThemeMenu } from "../../theme";
import type { Editing } from "../command";
import { CommandButton, CommandItem } from "../CommandControls";
import type { OpenPage } from "../session/open";
import {
  markGroundTruth,
  splitPageIntoWords,
  unpublish,
} from "../session/operations";
import { useStore } from "../../state/Store";
import { Downloads } from "./Downloads";
import { learningScope } from "./learning";
import { Pager } from "./Pager";
import { Publication } from "./Publication";
import { Review } from "./Review";
import { SaveStatus } from "./SaveStatus";

export function Header({
  editing,
  opened: { inItem, me, session },
  goTo,
}: {
  editing: Editing;
  opened: OpenPage;
  goTo: (image: ItemImage) => void;
}): ReactNode {
  const { image, itemName } = inItem;
  const { itemId } = image;
  const published = useStore(
    session.page,
    (state) => state.publishedRevision > 0n,
  );
  const groundTruth = useStore(session.page, (state) => state.groundTruth);
  const { edit, release } = session.rights;
  return (
    <header className="editor-header">
      {/* A reviewer's link opens this one page and nothing else. */}
      {me.authType !== "review_session" && (
        <Link
          className="button quiet icon"
          href={itemLink(itemId)}
          aria-label="Back to the item"
          title="Back to the item"
        >
          <ArrowLeft aria-hidden />
        </Link>
      )}
      <h1 className="truncate">
        <bdi>{itemName}</bdi>
        {pageName(image) !== itemName && (
          <span className="muted">
            {" "}
            <bdi>{pageName(image)}</bdi>
          </span>
        )}
      </h1>
      <Pager
        key={image.sequence}
        editing={editing}
        inItem={inItem}
        goTo={goTo}
      />
      <span className="spacer" />
      {groundTruth && (
        <span className="badge success ground-truth" title="Ground truth">
          <BadgeCheck aria-hidden />
          <span>Ground truth</span>
        </span>
      )}
      <SaveStatus session={session} />
      {session.review && <Guidelines itemId={itemId} />}
      {session.review && session.rights.release && (
        <LearnButton suggestion scope={learningScope(inItem)} />
      )}
      <CommandButton editing={editing} name="history" />
      <ThemeMenu />
      <Menu label="More actions" icon={Ellipsis}>
        {release && (
          <MenuItem
            icon={ScanText}
            onSelect={() => session.set({ dialog: { name: "transcribe" } })}
          >
            Transcribe this layout…
          </MenuItem>
        )}
        {release && (
          <MenuItem
            icon={RefreshCw}
            onSelect={() => session.set({ dialog: { name: "reprocess" } })}
          >
            Reprocess the page…
          </MenuItem>
        )}
        {edit && (
          <MenuItem
            icon={WholeWord}
            onSelect={() => splitPageIntoWords(session)}
          >
            Make word boxes for every line
          </MenuItem>
        )}
        {edit && <hr />}
        {release && (
          <MenuItem
            icon={BadgeCheck}
            onSelect={() => markGroundTruth(session, true)}
          >
            {groundTruth ? "Update the ground truth" : "Mark as ground truth"}
          </MenuItem>
        )}
        {release && groundTruth && (
          <MenuItem
            icon={EyeOff}
            onSelect={() => markGroundTruth(session, false)}
          >
            Remove the ground truth mark
          </MenuItem>
        )}
        {published && (
          <MenuItem
            icon={ExternalLink}
            onSelect={() => open(session.canvas.pageId, "_blank", "noreferrer")}
          >
            Open the public page
          </MenuItem>
        )}
        {release && published && (
          <MenuItem icon={EyeOff} onSelect={() => unpublish(session)}>
            Unpublish
          </MenuItem>
        )}
        {(release || published) && <hr />}
        <Downloads session={session} />
        <hr />
        <CommandItem editing={editing} name="keys" />
      </Menu>
      <div className="steps">
        <Publication session={session} />
        {session.review && <Review session={session} review={session.review} />}
      </div>
    </header>
  );
}
