import {
  ArrowRight,
  Check,
  FileX,
  ListChecks,
  Lock,
  RotateCw,
  Send,
  Undo2,
} from "lucide-react";
import type { ReactNode } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api } from "../../api/clients";
import { editorLink } from "../../api/links";
import { showDialog } from "../../forms/dialogs";
import { FormDialog } from "../../forms/FormDialog";
import { TextArea } from "../../forms/Input";
import { PageState } from "../../gen/scribe/v1/item_pb";
import { TurnDialog, WithholdDialog } from "../../project/pageDialogs";
import { collectionScope, NOTHING_NEXT } from "../../project/scope";
import { StateLabel, stateName } from "../../project/states";
import { useStore } from "../../state/Store";
import { Button, Menu, MenuItem } from "../../theme";
import type { ReviewWatch } from "../session/ReviewWatch";
import type { Session } from "../session/Session";

/** The page's state, what can be done with it, and the way to the next page of the project. */
export function Review({
  session,
  review,
}: {
  session: Session;
  review: ReviewWatch;
}): ReactNode {
  const image = useStore(review, (now) => now.image);
  const state = review.stateAt(
    useStore(session.page, ({ draft }) => draft.base.revision),
  );
  const [, navigate] = useLocation();
  const collection = useSearchParams()[0].get("collection") ?? "";
  const { edit, release } = session.rights;
  if (!edit)
    return (
      <span className="badge">
        <StateLabel state={state} />
      </span>
    );

  async function goOn(reviewing: boolean): Promise<void> {
    const next = (
      await api.project.nextPage({
        selection: collectionScope(collection).selection,
        afterImageId: image.id,
        review: reviewing,
      })
    ).image;
    if (next && next.id !== image.id)
      navigate(editorLink({ itemImageId: next.id, collection }));
    else session.say("info", NOTHING_NEXT);
  }
  const mark = (to: PageState) => () =>
    session.run("Marking the page", () => review.mark(to));
  const next = (reviewing: boolean) => () =>
    session.run("Finding a page", () => goOn(reviewing));
  const approving = release && state === PageState.NEEDS_REVIEW;
  const finish = (): Promise<void> =>
    session.run("Marking the page", async () => {
      await review.mark(
        approving ? PageState.APPROVED : PageState.NEEDS_REVIEW,
      );
      await goOn(approving);
    });
  const settled = state === PageState.APPROVED || state === PageState.BLANK;
  const giveBack = (
    <FormDialog
      title="Return the page"
      verb="Return"
      submit={(fields) =>
        review.mark(PageState.IN_PROGRESS, fields.text("note"))
      }
    >
      <TextArea
        label="Note"
        hint="Whoever opens the page sees it until the page is approved. It is never published."
        name="note"
        maxLength={2000}
      />
    </FormDialog>
  );
  const turn = (): ReactNode => (
    <TurnDialog
      image={{
        ...image,
        state,
        corrected: image.corrected || session.page.hasWork,
      }}
      revision={() => session.page.savedRevision()}
      onDone={() => location.reload()}
    />
  );
  const withhold = (
    <WithholdDialog
      target={{ itemImageId: image.id }}
      reason={image.withheld?.reason}
    />
  );
  return (
    <>
      <Menu
        label="State of the page"
        icon={ListChecks}
        text={<span className="state-name">{stateName(state)}</span>}
      >
        <MenuItem
          icon={Send}
          disabled={state === PageState.NEEDS_REVIEW}
          onSelect={mark(PageState.NEEDS_REVIEW)}
        >
          Hand in for review
        </MenuItem>
        {release && (
          <MenuItem
            icon={Check}
            disabled={state === PageState.APPROVED}
            onSelect={mark(PageState.APPROVED)}
          >
            Approve
          </MenuItem>
        )}
        {release && (
          <MenuItem icon={Undo2} onSelect={() => showDialog(giveBack)}>
            Return with a note…
          </MenuItem>
        )}
        <MenuItem
          icon={FileX}
          disabled={state === PageState.BLANK}
          onSelect={mark(PageState.BLANK)}
        >
          The page is blank
        </MenuItem>
        <hr />
        <MenuItem icon={ArrowRight} onSelect={next(false)}>
          Skip to a page to correct
        </MenuItem>
        {release && (
          <MenuItem icon={ArrowRight} onSelect={next(true)}>
            Skip to a page to review
          </MenuItem>
        )}
        {release && <hr />}
        {release && image.sha256 && (
          <MenuItem icon={RotateCw} onSelect={() => showDialog(turn())}>
            Turn for everyone…
          </MenuItem>
        )}
        {release && (
          <MenuItem icon={Lock} onSelect={() => showDialog(withhold)}>
            {image.withheld ? "Lift the withholding…" : "Withhold…"}
          </MenuItem>
        )}
      </Menu>
      {!settled && (approving || state !== PageState.NEEDS_REVIEW) && (
        <Button
          className="finish"
          variant={release ? "plain" : "primary"}
          title="And go to the next page that is free"
          onClick={finish}
        >
          {approving ? "Approve" : "Hand in"}
        </Button>
      )}
    </>
  );
}
