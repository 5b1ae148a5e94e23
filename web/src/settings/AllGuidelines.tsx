import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { Loaded } from "../forms/Loaded";
import { WriteGuidelinesDialog } from "../project/guidelineDialogs";
import { guidelinesQuery, reachOf } from "../project/Guidelines";
import { formatDate, IconButton } from "../theme";
import { Remove, Section, Table } from "./Section";

export function AllGuidelines(): ReactNode {
  const { release } = useMember().rights;
  const query = useQuery(guidelinesQuery());
  const add = release &&
    !!query.data?.every(({ collection }) => collection) && {
      label: "Write for the whole library",
      dialog: <WriteGuidelinesDialog collection="" />,
    };
  return (
    <Section
      title="Guidelines"
      about="How pages are to be transcribed. To write some for one collection, open it in the library."
      add={add}
    >
      <Loaded query={query}>
        {(all) => (
          <Table
            columns={["For", "Last changed"]}
            empty="There are no guidelines."
          >
            {all.map((each) => {
              const { collection, text, revision, authorName, updatedAt } =
                each;
              const name = `the guidelines for ${collection || "the whole library"}`;
              return (
                <tr key={collection}>
                  <td>
                    <strong>
                      <bdi>{reachOf(collection)}</bdi>
                    </strong>
                    <small className="excerpt" dir="auto">
                      {text}
                    </small>
                  </td>
                  <td className="brief muted">
                    {formatDate(updatedAt)}
                    <small>
                      <bdi>{authorName}</bdi>
                    </small>
                  </td>
                  <td>
                    {release && (
                      <>
                        <IconButton
                          icon={Pencil}
                          label={`Edit ${name}`}
                          onClick={() =>
                            showDialog(
                              <WriteGuidelinesDialog
                                collection={collection}
                                present={each}
                              />,
                            )
                          }
                        />
                        <Remove
                          verb="Delete"
                          name={name}
                          remove={() =>
                            api.project.saveGuidelines({
                              collection,
                              expectedRevision: revision,
                            })
                          }
                        >
                          Their text is deleted for good.
                        </Remove>
                      </>
                    )}
                  </td>
                </tr>
              );
            })}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}
