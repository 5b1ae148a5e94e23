import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { test } from "node:test";
import { Processor } from "iiif-processor";
import sharp from "sharp";
import { startScribe } from "../client/scribe";
import { call, listen, publish, upload } from "./library";

test("an Image API server makes a tile of a private upload with its owner's credentials, and none without", async (t) => {
  // As Triplet does, it forwards these two headers only if it is set to, and has no credential of its own.
  const forwards =
    /^ {2}http:\n( {4}.*\n)* {4}forward_auth_headers: true$/m.test(
      readFileSync(
        new URL("../../deploy/triplet.yaml", import.meta.url),
        "utf8",
      ),
    );
  const images = await listen(async (request, response) => {
    const { cookie = "", authorization = "" } = forwards ? request.headers : {};
    const source = async ({ id }: { id: string }) => {
      assert.ok(id.startsWith(`${scribe.url}/`));
      const answer = await fetch(id, { headers: { cookie, authorization } });
      if (!answer.ok) throw new Error(`the source answered ${answer.status}`);
      return Readable.from(Buffer.from(await answer.arrayBuffer()));
    };
    try {
      const result = await new Processor(
        images.url + request.url,
        source,
      ).execute();
      assert.ok(result.type === "content");
      response.setHeader("content-type", result.contentType).end(result.body);
    } catch (error) {
      response.writeHead(404).end(String(error));
    }
  });
  t.after(images.stop);
  const scribe = await startScribe(
    `[triplet]\nurl = "${images.url}"\ntoken = "t"\nimage_api = "${images.url}/iiif/3"`,
  );
  t.after(scribe.stop);

  const { itemId, itemImageId } = await upload(scribe);
  const manifest = JSON.parse(
    (await call(scribe, "ItemService/GetEditorManifest", { itemImageId }))
      .manifestJson,
  );
  const tile = (headers = {}) =>
    fetch(
      `${manifest.items[0].items[0].items[0].body.service[0].id}/0,0,256,128/128,/0/default.jpg`,
      { headers },
    );
  const { key } = await call(scribe, "AuthService/CreateAPIKey", {
    name: "viewer",
    role: "read",
    scopes: ["annotations:read"],
  });

  for (const headers of [
    { cookie: scribe.session.cookie },
    { authorization: `Bearer ${key}` },
  ]) {
    const { width, height, format } = await sharp(
      Buffer.from(await (await tile(headers)).arrayBuffer()),
    ).metadata();
    assert.deepEqual([width, height, format], [128, 64, "jpeg"]);
  }
  const refused = await tile();
  assert.equal(refused.status, 404);
  await publish(scribe, itemId);
  assert.equal((await tile()).status, 200);
});
