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
import { Button, count, Menu, MenuItem } from "../../theme";
import { linesOf } from "../model/page";
import type { ReviewWatch } from "../session/ReviewWatch";
import type { Session } from "../session/Session";
import { askAboutLearning } from "./learning";
import { usePublishIsNext } from "./Publication";

/** The page's state, what can be done with it, and the way to the next page of the project. */
export function Review({
  session,
  review,
}: {
  session: Session;
  review: ReviewWatch;
}): ReactNode {
  const inItem = useStore(review, (now) => now.inItem);
  const { image } = inItem;
  const state = review.stateAt(
    useStore(session.page, ({ draft }) => draft.base.revision),
  );
  const publishIsNext = usePublishIsNext(session);
  const [, navigate] = useLocation();
  const collection = useSearchParams()[0].get("collection") ?? "";
  const { edit, approve, release } = session.rights;
  if (!edit)
    return (
      <span className="badge">
        <StateLabel state={state} />
      </span>
    );

  async function goOn(reviewing: boolean): Promise<void> {
    const find = async (forReview: boolean) =>
      (
        await api.project.nextPage({
          selection: collectionScope(collection).selection,
          afterImageId: image.id,
          review: forReview,
        })
      ).image;
    // When all is corrected, what is left is to review it.
    const next =
      (await find(reviewing)) ??
      (approve && !reviewing ? await find(true) : undefined);
    if (next && next.id !== image.id)
      navigate(editorLink({ itemImageId: next.id, collection }));
    else session.say("info", NOTHING_NEXT);
  }
  async function setState(to: PageState): Promise<void> {
    await review.mark(to);
    if (to === PageState.APPROVED && release) askAboutLearning(inItem);
  }
  const mark = (to: PageState) => () =>
    session.run("Marking the page", () => setState(to));
  const next = (reviewing: boolean) => () =>
    session.run("Finding a page", () => goOn(reviewing));
  const approving = approve && state === PageState.NEEDS_REVIEW;
  const finish = (): Promise<void> =>
    session.run("Marking the page", async () => {
      await setState(approving ? PageState.APPROVED : PageState.NEEDS_REVIEW);
      await goOn(approving);
    });
  const hasStep =
    approving ||
    ![PageState.NEEDS_REVIEW, PageState.APPROVED, PageState.BLANK].includes(
      state,
    );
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
  const blank = (): void => {
    const lines = linesOf(session.entries).filter(({ text }) =>
      text.trim(),
    ).length;
    showDialog(
      <FormDialog
        title="Mark the page as blank?"
        verb="Mark as blank"
        danger={lines > 0}
        submit={() => review.mark(PageState.BLANK)}
      >
        <p>
          {state === PageState.APPROVED && "This page has been approved. "}
          {lines
            ? `This removes ${count(lines, "line")} of text, which the history keeps.`
            : "It has no text, and nobody will be asked to transcribe it."}
        </p>
      </FormDialog>,
    );
  };
  const turn = (): ReactNode => (
    <TurnDialog
      image={{
        ...image,
        state,
        corrected: image.corrected || session.page.hasWork,
      }}
      revision={() => session.page.savedRevision()}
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
        {approve && (
          <MenuItem
            icon={Check}
            disabled={state === PageState.APPROVED}
            onSelect={mark(PageState.APPROVED)}
          >
            Approve
          </MenuItem>
        )}
        {approve && (
          <MenuItem icon={Undo2} onSelect={() => showDialog(giveBack)}>
            Return with a note…
          </MenuItem>
        )}
        <MenuItem
          icon={FileX}
          disabled={state === PageState.BLANK}
          onSelect={blank}
        >
          The page is blank…
        </MenuItem>
        <hr />
        <MenuItem icon={ArrowRight} onSelect={next(false)}>
          Skip to a page to correct
        </MenuItem>
        {approve && (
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
      {hasStep ? (
        <Button
          className="finish"
          variant="primary"
          title="And go to the next page that is free"
          onClick={finish}
        >
          {approving ? "Approve" : "Hand in"}
        </Button>
      ) : (
        !publishIsNext && (
          <Button
            className="finish"
            variant="primary"
            title="To the next page that is free"
            onClick={next(approve && state === PageState.APPROVED)}
          >
            Go on
          </Button>
        )
      )}
    </>
  );
}
