import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { type Fields, useAction } from "../forms/action";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input, TextArea } from "../forms/Input";
import { Failure, Loaded } from "../forms/Loaded";
import type { Site } from "../gen/scribe/v1/site_pb";
import { Button, Check } from "../theme";
import { Section } from "./Section";

const LOGO_BYTES = 512 * 1024;

async function describe(fields: Fields): Promise<unknown> {
  const file = fields.file("logo");
  if (file && file.size > LOGO_BYTES)
    throw new Error("A logo is at most 512 KiB. Save a smaller copy of it.");
  const kept = fields.checked("withoutLogo") ? new Uint8Array() : undefined;
  return api.site.updateSite({
    title: fields.text("title"),
    introduction: fields.text("introduction"),
    contact: fields.text("contact"),
    logo: file ? new Uint8Array(await file.arrayBuffer()) : kept,
  });
}

function DescribeDialog({ site }: { site: Site }): ReactNode {
  return (
    <FormDialog title="Describe the site" verb="Save" submit={describe}>
      <Input
        label="Title"
        hint="The name of the archive or project. Citations give it too."
        name="title"
        dir="auto"
        maxLength={200}
        defaultValue={site.title}
      />
      <TextArea
        label="Introduction"
        hint="For the front page. An empty line starts a paragraph."
        name="introduction"
        rows={6}
        maxLength={10_000}
        defaultValue={site.introduction}
      />
      <TextArea
        label="Contact"
        hint="For the foot of every page. Web and mail addresses become links."
        name="contact"
        maxLength={1000}
        defaultValue={site.contact}
      />
      <Input
        label="Logo"
        hint="PNG, JPEG, WebP or GIF, up to 512 KiB."
        name="logo"
        type="file"
        accept="image/png,image/jpeg,image/webp,image/gif"
      />
      {site.logo.length > 0 && (
        <Check label="Remove the logo" name="withoutLogo" />
      )}
    </FormDialog>
  );
}

function OpenDialog(): ReactNode {
  return (
    <FormDialog
      title="Open the site?"
      verb="Open the site"
      submit={() => api.site.updateSite({ open: true })}
    >
      <p>
        Anyone will be able to browse and search all that this workspace has
        published, and search engines may list it. Nothing else is published by
        this.
      </p>
    </FormDialog>
  );
}

function Logo({ file }: { file: Uint8Array }): ReactNode {
  const show = (image: HTMLImageElement): (() => void) => {
    image.src = URL.createObjectURL(new Blob([file.slice()]));
    return () => URL.revokeObjectURL(image.src);
  };
  return <img ref={show} alt="The logo" height={40} />;
}

export function PublicSite(): ReactNode {
  const query = useQuery({
    queryKey: ["site"],
    queryFn: async () => (await api.site.getSite({})).site!,
  });
  const close = useAction(() => api.site.updateSite({ open: false }));
  return (
    <Section
      title="Public site"
      about="A front page, a search and a sitemap for all that is published. Each published item can be read at its own address either way."
    >
      <Failure error={close.error} />
      <Loaded query={query}>
        {(site) => (
          <div className="panel">
            <div className="entry">
              <div>
                <strong>{site.open ? "Open" : "Closed"}</strong>
                <small>
                  {site.open ? (
                    <a href={site.url} target="_blank" rel="noreferrer">
                      {site.url}
                    </a>
                  ) : (
                    "Search engines are asked not to list published pages."
                  )}
                </small>
              </div>
              {site.open ? (
                <Button onClick={() => close.mutate()}>Close the site</Button>
              ) : (
                <Button
                  variant="primary"
                  onClick={() => showDialog(<OpenDialog />)}
                >
                  Open the site…
                </Button>
              )}
            </div>
            <div className="entry">
              <div>
                <strong>
                  <bdi>{site.title || "Reading room"}</bdi>
                </strong>
                <small className="excerpt" dir="auto">
                  {site.introduction || "No introduction"}
                </small>
                <small dir="auto">{site.contact || "No contact"}</small>
              </div>
              {site.logo.length > 0 && <Logo file={site.logo} />}
              <Button
                onClick={() => showDialog(<DescribeDialog site={site} />)}
              >
                Edit…
              </Button>
            </div>
          </div>
        )}
      </Loaded>
    </Section>
  );
}
