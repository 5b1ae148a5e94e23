import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select, TextArea } from "../forms/Input";
import type {
  Context,
  GetModelCatalogResponse,
} from "../gen/scribe/v1/context_pb";
import { Check } from "../theme";

const THINKING = [
  { id: "", label: "As little as the model allows" },
  { id: "low", label: "Low" },
  { id: "medium", label: "Medium" },
  { id: "high", label: "High" },
];

function save(fields: Fields, id?: bigint): Promise<unknown> {
  const context = {
    id,
    name: fields.text("name"),
    description: fields.text("description"),
    isDefault: fields.checked("default"),
    segmentationModel: fields.text("segmenter"),
    documentType: fields.text("documentType"),
    transcriptionProvider: fields.text("provider"),
    transcriptionModel: fields.text("model"),
    languages: fields
      .text("languages")
      .split(/[\s,+]+/)
      .filter(Boolean),
    temperature: fields.text("temperature")
      ? Number(fields.text("temperature"))
      : undefined,
    systemPrompt: fields.text("prompt"),
    thinking: fields.text("thinking"),
  };
  return id
    ? api.contexts.updateContext({ context })
    : api.contexts.createContext({ context });
}

/** Keeps a choice that has left the catalogue on the list, so that saving never swaps it unseen. */
function including(
  options: { id: string; label: string }[],
  id: string | undefined,
): { id: string; label: string }[] {
  return !id || options.some((option) => option.id === id)
    ? options
    : [...options, { id, label: `${id} (not available)` }];
}

export function ContextDialog({
  catalog,
  context,
}: {
  catalog: GetModelCatalogResponse;
  context?: Context;
}): ReactNode {
  const {
    transcriptionProviders: providers,
    segmentationModels: segmenters,
    documentTypes,
  } = catalog;
  const [choice, setChoice] = useState({
    provider: context?.transcriptionProvider ?? providers[0]?.id,
    model: context?.transcriptionModel ?? "",
  });
  const provider = providers.find(({ id }) => id === choice.provider);
  const model = provider?.models.find(({ id, isDefault }) =>
    choice.model ? id === choice.model : isDefault,
  );
  return (
    <FormDialog
      title={context ? "Edit the context" : "New context"}
      verb={context ? "Save" : "Create"}
      submit={(fields) => save(fields, context?.id)}
    >
      <Input
        label="Name"
        name="name"
        defaultValue={context?.name}
        maxLength={255}
        required
      />
      <Input
        label="Description"
        name="description"
        defaultValue={context?.description}
        maxLength={4096}
      />
      <div className="pair">
        <Select
          label="Finds lines with"
          name="segmenter"
          options={including(segmenters, context?.segmentationModel)}
          defaultValue={
            context?.segmentationModel ??
            segmenters.find(({ isDefault }) => isDefault)?.id
          }
        />
        <Select
          label="Document type"
          name="documentType"
          options={documentTypes.map(({ id }) => ({ id, label: id }))}
          defaultValue={context?.documentType || "generic"}
        />
        <Select
          label="Reads with"
          name="provider"
          options={including(providers, choice.provider)}
          value={choice.provider}
          onChange={({ target }) =>
            setChoice({ provider: target.value, model: "" })
          }
        />
        <Select
          label="Model"
          name="model"
          options={including(
            [
              { id: "", label: "The provider’s default" },
              ...(provider?.models ?? []),
            ],
            choice.model,
          )}
          value={choice.model}
          onChange={({ target }) =>
            setChoice({ ...choice, model: target.value })
          }
        />
      </div>
      <Input
        label="Languages"
        hint="Tesseract’s codes, with commas between them: eng, deu"
        name="languages"
        defaultValue={context?.languages.join(", ")}
      />
      {model?.supportsTemperature && (
        <Input
          label="Temperature"
          name="temperature"
          type="number"
          min={0}
          max={2}
          step="any"
          defaultValue={context?.temperature}
        />
      )}
      {provider?.supportsSystemPrompt && (
        <>
          <Select
            label="Thinking"
            hint="How much the model reasons before it reads each line. More takes longer, and a provider bills for it."
            name="thinking"
            options={THINKING}
            defaultValue={context?.thinking}
          />
          <TextArea
            label="Instructions to the model"
            name="prompt"
            maxLength={8192}
            defaultValue={context?.systemPrompt}
          />
        </>
      )}
      <Check
        label="Use it by default"
        hint="For items that choose no context and match no rule."
        name="default"
        defaultChecked={context?.isDefault}
      />
    </FormDialog>
  );
}
