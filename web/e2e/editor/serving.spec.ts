import { expect, test } from "../support";

test("the binary serves the app: never in a frame, with assets that are compressed and kept", async ({
  request,
}) => {
  const page = await request.get("/editor?itemImageId=1");
  expect(page.status()).toBe(200);
  expect(page.headers()).toMatchObject({
    "cache-control": "no-cache",
    "x-frame-options": "DENY",
    "content-security-policy": expect.stringContaining(
      "frame-ancestors 'none'",
    ),
  });

  const script = await request.get(
    /src="(\/assets\/[^"]+)"/.exec(await page.text())![1],
  );
  expect(script.headers()).toMatchObject({
    "content-type": "text/javascript",
    "content-encoding": "gzip",
    "cache-control": expect.stringContaining("immutable"),
  });

  const gone = await request.get("/assets/of-an-older-release.js");
  expect([gone.status(), await gone.text()]).toEqual([404, ""]);
  const wrong = await request.get("/nowhere", {
    headers: { accept: "text/html" },
  });
  expect([wrong.status(), await wrong.text()]).toEqual([
    404,
    await page.text(),
  ]);
});
