import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { download } from "../api/download";
import { inPlainWords } from "../api/wording";
import { useMember } from "../app/member";
import { type Fields, useAction } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Failure, Loaded } from "../forms/Loaded";
import { type Hand, HandStatus } from "../gen/scribe/v1/hand_pb";
import { beingLearnt, ratesOf } from "../project/hands/learning";
import { bytes, count, formatDate, IconButton } from "../theme";
import { Remove, Section, Table } from "./Section";

const MOST_BYTES = 32 << 20;

async function upload(fields: Fields): Promise<unknown> {
  const { filename, content } = await fields.read("file", MOST_BYTES);
  return api.hands.uploadHand(
    {
      name: fields.text("name") || filename.replace(/\.hand$/, ""),
      file: content,
    },
    SLOW_CALL,
  );
}

function standing(hand: Hand): string {
  switch (hand.status) {
    case HandStatus.LEARNING:
      return `Learning, ${Math.round(100 * hand.progress)}%`;
    case HandStatus.FAILED:
      return inPlainWords(hand.errorMessage);
    case HandStatus.CANCELED:
      return "Stopped";
    default:
      return hand.selection
        ? `From ${count(hand.lines, "line")}. ${ratesOf(hand)}`
        : "Uploaded";
  }
}

export function Hands(): ReactNode {
  const { release } = useMember().rights;
  const query = useQuery({
    queryKey: ["hands"],
    queryFn: () => api.hands.listHands({}),
    refetchInterval: ({ state }) => !!beingLearnt(state.data?.hands) && 3000,
  });
  const save = useAction(async (handId: bigint) => {
    const { filename, file } = await api.hands.downloadHand(
      { handId },
      SLOW_CALL,
    );
    download(filename, file, "application/octet-stream");
  });
  const dialog = (
    <FormDialog title="Upload a hand" verb="Upload" submit={upload}>
      <Input label="File" name="file" type="file" required />
      <Input
        label="Name"
        name="name"
        maxLength={200}
        hint="By default, the file’s."
      />
    </FormDialog>
  );
  return (
    <Section
      title="Hands"
      about="Models that were learnt from corrected pages. A hand’s file holds their text, so share it only as you would share them."
      add={release && { label: "Upload a hand", dialog }}
    >
      <Failure error={save.error} />
      <Loaded query={query}>
        {({ hands }) => (
          <Table
            columns={["Hand", "Result"]}
            empty="None yet. Approve a few pages, then choose “Learn this hand” on their item or collection."
          >
            {hands.map((hand) => (
              <tr key={hand.id}>
                <td>
                  <strong>
                    <bdi>{hand.name}</bdi>
                  </strong>{" "}
                  {hand.holdsWithheld && (
                    <span className="badge warning">
                      Holds a withheld or removed page
                    </span>
                  )}
                  <small>
                    {formatDate(hand.createdAt)}
                    {hand.bytes > 0n && `, ${bytes(Number(hand.bytes))}`}
                  </small>
                </td>
                <td className="brief">{standing(hand)}</td>
                <td>
                  {release &&
                    hand.status === HandStatus.READY &&
                    !hand.holdsWithheld && (
                      <IconButton
                        icon={Download}
                        label={`Download ${hand.name}`}
                        onClick={() => save.mutate(hand.id)}
                      />
                    )}
                  {release && (
                    <Remove
                      verb="Delete"
                      name={hand.name}
                      remove={() => api.hands.deleteHand({ handId: hand.id })}
                    >
                      Its contexts and their rules go with it, and where it is
                      the default it no longer is. Pages that it has read keep
                      their text.
                    </Remove>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}
