import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { contextsQuery } from "../api/queries";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { Loaded } from "../forms/Loaded";
import { count, IconButton } from "../theme";
import { catalogQuery } from "./catalog";
import { ContextDialog } from "./ContextDialog";
import { Rules } from "./Rules";
import { Remove, Section, Table } from "./Section";

function Metrics({ contextId }: { contextId: bigint }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ["metrics", String(contextId)],
    queryFn: () => api.contexts.getContextMetrics({ contextId }),
  });
  if (!data?.metrics?.totalRuns)
    return (
      <span className="muted">
        {error ? "Not available" : data && "Not used yet"}
      </span>
    );
  const {
    totalRuns,
    correctedRuns,
    avgLevenshteinDistance,
    inputTokens,
    billedOutputTokens,
  } = data.metrics;
  return (
    <>
      {count(totalRuns, "page")} read, {correctedRuns.toLocaleString("en")}{" "}
      corrected
      {correctedRuns > 0n && (
        <small>
          {count(Math.round(avgLevenshteinDistance * 10) / 10, "character")}{" "}
          changed on average
        </small>
      )}
      {inputTokens + billedOutputTokens > 0n && (
        <small>
          {count(inputTokens, "token")} in,{" "}
          {billedOutputTokens.toLocaleString("en")} out
        </small>
      )}
    </>
  );
}

export function Contexts(): ReactNode {
  const { release } = useMember().rights;
  const query = useQuery(contextsQuery);
  const catalog = useQuery(catalogQuery).data;
  const defaults = query.data?.filter(({ isDefault }) => isDefault) ?? [];
  const inForce = defaults.find(({ userId }) => userId) ?? defaults[0];
  const add = release &&
    catalog && {
      label: "New context",
      dialog: <ContextDialog catalog={catalog} />,
    };
  return (
    <>
      <Section
        title="Contexts"
        about="A context names the models that find and read lines. The less correcting it needs, the better it suits your pages."
        add={add}
      >
        <Loaded query={query}>
          {(contexts) => (
            <Table columns={["Context", "Models", "Results"]}>
              {contexts.map((context) => (
                <tr key={context.id}>
                  <td>
                    <strong>
                      <bdi>{context.name}</bdi>
                    </strong>{" "}
                    {!context.userId && <span className="badge">Built in</span>}{" "}
                    {context === inForce && (
                      <span className="badge info">Default</span>
                    )}
                    <small>{context.description}</small>
                  </td>
                  <td className="brief">
                    {context.handId
                      ? "A learnt hand"
                      : context.transcriptionModel ||
                        context.transcriptionProvider}
                    <small>Lines by {context.segmentationModel}</small>
                    {context.thinking && (
                      <small>Thinking: {context.thinking}</small>
                    )}
                  </td>
                  <td className="brief">
                    <Metrics contextId={context.id} />
                  </td>
                  <td>
                    {release &&
                      catalog &&
                      context.userId > 0n &&
                      !context.handId && (
                        <>
                          <IconButton
                            icon={Pencil}
                            label={`Edit ${context.name}`}
                            onClick={() =>
                              showDialog(
                                <ContextDialog
                                  catalog={catalog}
                                  context={context}
                                />,
                              )
                            }
                          />
                          <Remove
                            verb="Delete"
                            name={context.name}
                            remove={() =>
                              api.contexts.deleteContext({
                                contextId: context.id,
                              })
                            }
                          >
                            Its rules go with it. Pages that it has read keep
                            their text.
                          </Remove>
                        </>
                      )}
                  </td>
                </tr>
              ))}
            </Table>
          )}
        </Loaded>
      </Section>
      {query.data && <Rules contexts={query.data} />}
    </>
  );
}
