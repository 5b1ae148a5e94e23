import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { skip } from "../client/inputs";
import { startScribe } from "../client/scribe";
import { call, listen, publish, upload } from "./library";

const corpus = process.env.SCRIBE_CORPUS ?? "";

test("everything that Scribe generates passes the IIIF schema", async (t) => {
  if (!corpus) return skip(t, "SCRIBE_CORPUS does not name the public corpus");
  const read = (...path: string[]) =>
    readFileSync(join(corpus, ...path), "utf8");
  const ajv = addFormats(new Ajv({ strict: false }));
  // An imported address is not Scribe's. It stays exactly as it came, also with a space or an accent that lacks its escape.
  const uri = addFormats(new Ajv()).compile({
    type: "string",
    format: "uri",
  });
  ajv.addFormat("uri", (text) =>
    Boolean(
      uri(text) ||
      (text.startsWith(`${source.url}/http`) && uri(encodeURI(text))),
    ),
  );
  const validate = ajv.compile(JSON.parse(read("schemas", "iiif_3_0.json")));
  const failures: string[] = [];
  const check = (what: string, resource: unknown) =>
    validate(resource) ||
    failures.push(`${what}: ${ajv.errorsText(validate.errors).slice(0, 600)}`);
  const get = async (url: string) => (await fetch(url)).json();

  // Every address in a manifest is rewritten to lead here, and none is served.
  const source = await listen((request, response) => {
    const name = /^\/manifests\/([\w.-]+)$/.exec(request.url ?? "")?.[1];
    if (!name) return void response.writeHead(404).end();
    const foreign =
      /"http(?!:\/\/(iiif\.io\/api|creativecommons\.org|rightsstatements\.org))/g;
    response.end(
      read("manifests", name)
        .replaceAll("\\/", "/")
        .replace(foreign, `"${source.url}/http`),
    );
  });
  t.after(source.stop);
  const scribe = await startScribe(
    `fetch.allow_origins = ["${source.url}"]\njobs.concurrency = 0\n[triplet]\nurl = "${source.url}"\ntoken = "t"`,
  );
  t.after(scribe.stop);

  const { itemId, itemImageId } = await upload(scribe);
  const manifest = await get(await publish(scribe, itemId));
  const page = await get(`${manifest.items[0].id}/annotations`);
  check("an upload's manifest", manifest);
  check(
    "its one-image manifest",
    await get(
      `${scribe.url}/presentation/v3/item-image-${itemImageId}/manifest`,
    ),
  );
  check(
    "its editor manifest",
    JSON.parse(
      (await call(scribe, "ItemService/GetEditorManifest", { itemImageId }))
        .manifestJson,
    ),
  );
  check("its page", page);
  check("its lines", await get(manifest.items[0].annotations[0].id));
  for (const { id } of [
    manifest.items[0].items[0],
    manifest.items[0].items[0].items[0],
    ...page.items,
  ]) {
    const resource = await get(id);
    assert.ok(resource.type === "AnnotationPage" || resource.target);
    check(id, resource);
  }

  const accepted = read("manifests", "EXPECTED.tsv")
    .split("\n")
    .map((row) => row.split("\t"))
    .filter((row) => row[6] === "accept");
  assert.ok(accepted.length > 10);
  for (const [name] of accepted) {
    const request = {
      manifestUrl: `${source.url}/manifests/${name}`,
      idempotencyKey: name,
      ignoreExistingOcr: true,
    };
    const { item } = await call(scribe, "ItemService/ImportManifest", request);
    check(name, await get(await publish(scribe, item.id)));
  }
  assert.deepEqual(failures, []);
});
