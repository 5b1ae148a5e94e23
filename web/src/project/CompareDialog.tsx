import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import { contextsQuery } from "../api/queries";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Warnings } from "../forms/Warnings";
import type { CompareContextsResponse } from "../gen/scribe/v1/project_pb";
import { Check, count } from "../theme";
import type { ScopeProps } from "./scope";

function percent(errors: bigint, of: bigint): string {
  return of ? `${((100 * Number(errors)) / Number(of)).toFixed(1)}%` : "–";
}

function Scores({
  result: { scores, pages, pagesDone, warnings },
}: {
  result: CompareContextsResponse;
}): ReactNode {
  return (
    <>
      <table className="figures">
        <caption className="muted">
          {pagesDone} of {count(pages, "page")} read
        </caption>
        <thead>
          <tr>
            <th>Context</th>
            <th>Wrong characters</th>
            <th>Wrong words</th>
            <th>Seconds</th>
          </tr>
        </thead>
        <tbody>
          {scores.map((score) => (
            <tr key={score.contextId}>
              <td>{score.name}</td>
              <td>{percent(score.characterErrors, score.characters)}</td>
              <td>{percent(score.wordErrors, score.words)}</td>
              <td>{score.seconds.toFixed(1)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Warnings warnings={warnings} />
    </>
  );
}

export function CompareDialog({
  scope: { name, selection },
}: ScopeProps): ReactNode {
  const contexts = useQuery(contextsQuery).data ?? [];
  const [result, setResult] = useState<CompareContextsResponse>();
  async function submit(fields: Fields, signal: AbortSignal): Promise<void> {
    const request = {
      selection,
      contexts: fields.all("context").map((id) => ({ contextId: BigInt(id) })),
      sample: Number(fields.text("sample")),
    };
    if (!request.contexts.length)
      throw new Error("Choose at least one context.");
    for await (const message of api.project.compareContexts(request, {
      signal,
      timeoutMs: 0,
    }))
      setResult(message);
  }
  return (
    <FormDialog
      title="Compare contexts"
      verb="Compare"
      cancellable
      submit={submit}
      onDone={() => undefined}
    >
      <p>
        Each context reads a sample of the ground truth in <bdi>{name}</bdi>. No
        page changes.
      </p>
      <fieldset className="columns">
        <legend>Contexts, up to five</legend>
        {contexts.map((context) => (
          <Check
            key={context.id}
            label={context.name}
            name="context"
            value={String(context.id)}
          />
        ))}
      </fieldset>
      <Input
        label="Pages"
        name="sample"
        type="number"
        min={1}
        max={100}
        defaultValue={10}
        required
      />
      {result && <Scores result={result} />}
    </FormDialog>
  );
}
