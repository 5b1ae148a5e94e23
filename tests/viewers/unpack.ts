/**
 * Unpacks each viewer's package into node_modules/.viewers. Their bundles are prebuilt, so the hundreds of packages
 * that an install would add are not needed; package.json has the few that Clover's leaves out.
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";

const INTEGRITY = {
  "mirador@4.0.0":
    "sha512-uWsE9e2oqSc/lUu+vVwDGhTsycuhGsfZ2KfX6CLfXiT3wgGy6qT9+q5M3V9Zz72hkdIgsJugKesaowmRtYmvrA==",
  "mirador-textoverlay@0.3.8":
    "sha512-Y5dUpTjLaR7EygZYCXaiCdf1HvJuPvvpk8MmmGksNL/xP/Zl0EdHzNdZnBl3ijejwsvTXilNJBU+ZhtedqVytg==",
  "universalviewer@4.4.0":
    "sha512-9OVs6uCzeQYw50jg8k2vEGq6hQFu7kEv9OOAlmqVH9duhrpg1xlIqcMIb2rhNQnAxTQd3R13gxJze9UYkiwdzg==",
  "@samvera/clover-iiif@3.3.8":
    "sha512-l28GoZK7qD402LXW/JpZy9FX33hgX0JFNRpcdR6DJhwus6m4WRT9SOPdMSwTDW+w33hWbIyRM2wWcJ4D141JlA==",
  "tify@0.35.0":
    "sha512-fIEtR4XMoqIif+ksLaxWLjZb4yBsYddfKzr/nRnK0QSj455sf6DuYYaFL4YW0ZSZq9Oy8w4N7G7WjRaTcy+eAg==",
};

for (const [release, integrity] of Object.entries(INTEGRITY)) {
  const cwd = `node_modules/.viewers/${release.replace(/@[\d.]+$/, "")}`;
  const done = `${cwd}/.unpacked-${release.split("@").at(-1)}`;
  if (existsSync(done)) continue;
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  const [packed] = JSON.parse(
    execFileSync("npm", ["pack", "--json", release], { cwd, encoding: "utf8" }),
  );
  assert.equal(packed.integrity, integrity, release);
  execFileSync("tar", ["-xzf", packed.filename, "--strip-components=1"], {
    cwd,
  });
  renameSync(`${cwd}/${packed.filename}`, done);
}
